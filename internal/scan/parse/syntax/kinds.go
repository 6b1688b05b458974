package syntax

// Kind is the construct that a node stands for.
type Kind uint8

// The kinds, each with its children; [x] is optional.
const (
	unexpected Kind = iota // a type or an error: tree-sitter misread the code
	dropped                // left out, with its children
	unwrapped              // left out, and its children take its place

	// The kinds from here to Meta have no children.

	Identifier
	Shorthand // the x of {x}, in an object or a pattern
	Property  // a name after a dot or before a colon, or a #private one
	String
	Number
	Regex
	Boolean
	Null
	This
	Super
	ImportKeyword // the callee of import()
	Jump          // break or continue
	Meta          // import.meta or new.target

	Program
	Block
	Cases      // the tests and statements of a switch
	Statement  // a statement that only holds other statements and expressions
	If         // condition, then, [else]
	While      // condition, body
	For        // its clauses, body
	ForIn      // target, subject, body; Op is In or Of; flags say how target is declared, and Async is `for await`
	With       // object, body
	Try        // Block, [Catch], [Block]
	Catch      // [pattern], Block
	Return     // [value]
	Throw      // value
	Variables  // Declarators; flagged Var or Lexical
	Declarator // pattern, [value]

	FunctionDeclaration // [Identifier], Parameters, Block; flagged Async, Star
	Function            // the same
	Arrow               // Parameters or Identifier, Block or expression
	Method              // key, Parameters, Block; flagged Static, Get, Set, Async, Star
	Parameters
	ClassDeclaration // [Identifier], [Heritage], ClassBody
	Class            // the same
	Heritage         // expression
	ClassBody
	Field       // key, [value]; flagged Static
	StaticBlock // Block

	Import          // [Identifier], [Namespace], Specifiers, String, [Attributes]
	Export          // a declaration or expression, or [Namespace], [ExportList], [String]; flagged Default, Star
	ExportList      // Specifiers
	Specifier       // name, [alias]
	Namespace       // name
	Attributes      // Object
	ObjectPattern   // Shorthands, Pairs, Defaulteds, [Rest]
	ArrayPattern    // patterns
	Defaulted       // pattern, [default]
	Rest            // pattern
	Object          // Shorthands, Pairs, Methods, Spreads
	Pair            // key, value
	ComputedKey     // expression
	Array           // expressions, Spreads
	Spread          // expression
	Template        // Substitutions
	Substitution    // expression
	Member          // object, Property
	Index           // object, key
	Call            // callee, Arguments or Template
	New             // callee, [Arguments]
	Arguments       // expressions, Spreads
	Assign          // pattern, value
	AssignOperation // target, value; Op is that of the operation
	Update          // target
	Binary          // left, right
	Unary           // operand
	Conditional     // condition, then, else
	Sequence        // expressions
	Await           // operand
	Yield           // [operand]; flagged Star
)

// Op is the operator of a node. Those that nothing tells apart are Arithmetic.
type Op uint8

// The operators.
const (
	Arithmetic Op = iota
	Plus
	Minus
	Times
	Remainder
	Xor
	And
	Or
	Coalesce
	Compare
	Equal // ==
	NotEqual
	Same // ===
	NotSame
	InstanceOf
	In
	Of
	Not
	TypeOf
	Void
	Delete
)

// IsLogical reports whether op is &&, || or ??, which may skip the right operand.
func (op Op) IsLogical() bool { return op == And || op == Or || op == Coalesce }

// Flags are the keywords that belong to a node.
type Flags uint16

// The keywords.
const (
	Var Flags = 1 << iota
	Lexical
	Async
	Star
	Static
	Get
	Set
	Default
)

// namedKinds lists, for each Kind, the nodes of the TypeScript and JavaScript grammars that become it.
var namedKinds = [...]string{
	dropped: "comment hash_bang_line statement_identifier optional_chain string_fragment escape_sequence",
	unwrapped: "parenthesized_expression else_clause finally_clause extends_clause import_clause named_imports " +
		"switch_case switch_default",
	Identifier: "identifier undefined type_identifier",
	Shorthand:  "shorthand_property_identifier shorthand_property_identifier_pattern",
	Property:   "property_identifier private_property_identifier",
	String:     "string", Number: "number", Regex: "regex", Boolean: "true false", Null: "null",
	This: "this", Super: "super", ImportKeyword: "import", Jump: "break_statement continue_statement", Meta: "meta_property",

	Program: "program", Block: "statement_block", Cases: "switch_body",
	Statement: "expression_statement switch_statement do_statement labeled_statement empty_statement debugger_statement",
	If:        "if_statement", While: "while_statement", For: "for_statement", ForIn: "for_in_statement",
	With: "with_statement", Try: "try_statement", Catch: "catch_clause", Return: "return_statement", Throw: "throw_statement",
	Variables: "variable_declaration lexical_declaration", Declarator: "variable_declarator",

	FunctionDeclaration: "function_declaration generator_function_declaration",
	Function:            "function_expression generator_function",
	Arrow:               "arrow_function", Method: "method_definition", Parameters: "formal_parameters",
	ClassDeclaration: "class_declaration", Class: "class", Heritage: "class_heritage", ClassBody: "class_body",
	Field: "field_definition public_field_definition", StaticBlock: "class_static_block",

	Import: "import_statement", Export: "export_statement", ExportList: "export_clause",
	Specifier: "import_specifier export_specifier", Namespace: "namespace_import namespace_export", Attributes: "import_attribute",
	ObjectPattern: "object_pattern", ArrayPattern: "array_pattern", Rest: "rest_pattern",
	Defaulted: "assignment_pattern object_assignment_pattern required_parameter",
	Object:    "object", Pair: "pair pair_pattern", ComputedKey: "computed_property_name",
	Array: "array", Spread: "spread_element", Template: "template_string", Substitution: "template_substitution",
	Member: "member_expression", Index: "subscript_expression",
	Call: "call_expression", New: "new_expression", Arguments: "arguments",
	Assign: "assignment_expression", AssignOperation: "augmented_assignment_expression", Update: "update_expression",
	Binary: "binary_expression", Unary: "unary_expression", Conditional: "ternary_expression",
	Sequence: "sequence_expression", Await: "await_expression", Yield: "yield_expression",
}

// operators and keywords are what a grammar's anonymous nodes say about their parents.
var operators = map[string]Op{
	"+": Plus, "+=": Plus, "-": Minus, "-=": Minus, "*": Times, "*=": Times, "%": Remainder, "%=": Remainder, "^": Xor, "^=": Xor,
	"&&": And, "&&=": And, "||": Or, "||=": Or, "??": Coalesce, "??=": Coalesce,
	"<": Compare, "<=": Compare, ">": Compare, ">=": Compare, "==": Equal, "!=": NotEqual, "===": Same, "!==": NotSame,
	"instanceof": InstanceOf, "in": In, "of": Of, "!": Not, "typeof": TypeOf, "void": Void, "delete": Delete,
}

var keywords = map[string]Flags{
	"var": Var, "let": Lexical, "const": Lexical, "async": Async, "await": Async, "static": Static,
	"get": Get, "set": Set, "static get": Static | Get, "default": Default, "*": Star,
}
