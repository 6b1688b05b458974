#include "flatten.h"

#include <stdbool.h>
#include <stdlib.h>

// The part of tree-sitter's C API used here. go-tree-sitter compiles the library, but cgo cannot include
// another module's headers.
typedef struct { uint32_t context[4]; const void *id, *tree; } TSNode;
typedef struct { const void *tree, *id; uint32_t context[3]; } TSTreeCursor;
void ts_set_allocator(void *(*)(size_t), void *(*)(size_t, size_t), void *(*)(void *, size_t), void (*)(void *));
void *ts_parser_new(void);
void ts_parser_delete(void *);
bool ts_parser_set_language(void *, const void *);
void *ts_parser_parse_string(void *, const void *, const char *, uint32_t);
void ts_tree_delete(void *);
TSNode ts_tree_root_node(const void *);
uint16_t ts_node_symbol(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
bool ts_node_has_error(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
void ts_tree_cursor_delete(TSTreeCursor *);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);

// go-tree-sitter sends every malloc through Go and back to libc.
void use_libc_allocator(void) { ts_set_allocator(NULL, NULL, NULL, NULL); }

static const uint32_t UNWRAPPED = UINT32_MAX;

// reserve makes room for one more item.
static void *reserve(void *items, uint32_t count, uint32_t *capacity, size_t size) {
  if (count < *capacity) return items;
  *capacity = *capacity ? *capacity * 2 : 256;
  items = realloc(items, *capacity * size);
  if (!items) abort();
  return items;
}

static uint32_t first_error(TSTreeCursor *cursor) {
  uint32_t offset = 0;
  while (ts_tree_cursor_goto_first_child(cursor)) {
    while (!ts_node_has_error(ts_tree_cursor_current_node(cursor))) {
      if (!ts_tree_cursor_goto_next_sibling(cursor)) return offset;
    }
    offset = ts_node_start_byte(ts_tree_cursor_current_node(cursor));
  }
  return offset;
}

static Flat copy_nodes(TSTreeCursor *cursor, const Symbol *symbols, uint32_t symbol_count, uint32_t max_depth) {
  Flat flat = {0};
  uint32_t *open = NULL;  // for each level of the cursor, the node made of it
  uint32_t depth = 0, open_capacity = 0, capacity = 0;
  do {
    TSNode node = ts_tree_cursor_current_node(cursor);
    uint16_t id = ts_node_symbol(node);
    Symbol symbol = id < symbol_count ? symbols[id] : (Symbol){ROLE_UNEXPECTED};
    uint32_t made = UNWRAPPED;
    if (symbol.role == ROLE_UNEXPECTED || depth > max_depth) {
      flat.outcome = depth > max_depth ? FLAT_TOO_DEEP : FLAT_MISREAD;
      flat.offset = ts_node_start_byte(node);
      break;
    }
    if (symbol.role == ROLE_TOKEN && open[depth - 1] != UNWRAPPED) {
      FlatNode *parent = &flat.nodes[open[depth - 1]];
      parent->flags |= symbol.flags;
      if (symbol.op) parent->op = symbol.op;
    } else if (symbol.role >= ROLE_LEAF) {
      flat.nodes = reserve(flat.nodes, flat.count, &capacity, sizeof(FlatNode));
      made = flat.count++;
      flat.nodes[made] = (FlatNode){symbol.kind, 0, 0, ts_node_start_byte(node), ts_node_end_byte(node), flat.count};
    }
    if ((symbol.role == ROLE_BRANCH || symbol.role == ROLE_UNWRAP) && ts_tree_cursor_goto_first_child(cursor)) {
      open = reserve(open, depth, &open_capacity, sizeof(uint32_t));
      open[depth++] = made;
      continue;
    }
    while (depth > 0 && !ts_tree_cursor_goto_next_sibling(cursor)) {
      ts_tree_cursor_goto_parent(cursor);
      if (open[--depth] != UNWRAPPED) flat.nodes[open[depth]].after = flat.count;
    }
  } while (depth > 0);
  free(open);
  return flat;
}

Flat flatten(const void *language, const Symbol *symbols, uint32_t symbol_count, const char *code, uint32_t length,
             uint32_t max_depth) {
  void *parser = ts_parser_new();
  if (!ts_parser_set_language(parser, language)) abort();
  void *tree = ts_parser_parse_string(parser, NULL, code, length);
  TSNode root = ts_tree_root_node(tree);
  TSTreeCursor cursor = ts_tree_cursor_new(root);
  Flat flat = ts_node_has_error(root) ? (Flat){FLAT_MISREAD, first_error(&cursor)}
                                      : copy_nodes(&cursor, symbols, symbol_count, max_depth);
  ts_tree_cursor_delete(&cursor);
  ts_tree_delete(tree);
  ts_parser_delete(parser);
  return flat;
}
