// Parses with tree-sitter and copies the tree out in one call, since each crossing of cgo costs more than a node.
#include <stdint.h>

// FlatNode has the layout of syntax.Node.
typedef struct {
  uint8_t kind, op;
  uint16_t flags;
  uint32_t start, end, after;
} FlatNode;

typedef enum { ROLE_UNEXPECTED, ROLE_DROP, ROLE_UNWRAP, ROLE_TOKEN, ROLE_LEAF, ROLE_BRANCH } Role;

// Symbol says what becomes of one symbol of a grammar.
typedef struct {
  uint8_t role, kind, op;
  uint16_t flags;
} Symbol;

typedef enum { FLAT_OK, FLAT_MISREAD, FLAT_TOO_DEEP } Outcome;

typedef struct {
  Outcome outcome;
  uint32_t offset;  // where it failed
  FlatNode *nodes;  // the caller frees them
  uint32_t count;
} Flat;

void use_libc_allocator(void);
Flat flatten(const void *language, const Symbol *symbols, uint32_t symbol_count, const char *code, uint32_t length,
             uint32_t max_depth);
