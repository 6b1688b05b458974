package worker

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"io"
	"unsafe"

	"github.com/triggerfish/triggerfish/internal/scan/parse/syntax"
	"github.com/triggerfish/triggerfish/internal/scan/source"
)

// greeting is a worker's first output. It changes whenever the messages do.
const greeting = "triggerfish worker 3\n"

// A message is a fixed number of fields, each after its length.
func writeFields(w *bufio.Writer, fields ...[]byte) error {
	for _, field := range fields {
		_, _ = w.Write(binary.LittleEndian.AppendUint32(nil, uint32(len(field)))) // Flush reports errors
		_, _ = w.Write(field)
	}
	return w.Flush()
}

func readFields(r io.Reader, count int) ([][]byte, error) {
	fields := make([][]byte, count)
	for i := range fields {
		var length [4]byte
		if _, err := io.ReadFull(r, length[:]); err != nil {
			return nil, err
		}
		fields[i] = make([]byte, binary.LittleEndian.Uint32(length[:]))
		if _, err := io.ReadFull(r, fields[i]); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

// bytesOf and textOf share memory, since a field may be tens of megabytes. Nothing writes to it.
func bytesOf(text string) []byte { return unsafe.Slice(unsafe.StringData(text), len(text)) }
func textOf(field []byte) string { return unsafe.String(unsafe.SliceData(field), len(field)) }

func writeJob(w *bufio.Writer, job Job) error {
	number := func(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	return writeFields(w, bytesOf(job.Name), bytesOf(job.Text), number(job.Allowance.Tree), number(job.Allowance.memory))
}

func readJob(r io.Reader) (Job, error) {
	fields, err := readFields(r, 4)
	if err != nil {
		return Job{}, err
	}
	number := func(field []byte) int { return int(binary.LittleEndian.Uint32(field)) }
	return Job{Name: textOf(fields[0]), Text: textOf(fields[1]), Allowance: Allowance{number(fields[2]), number(fields[3])}}, nil
}

// reply has a tree or a failure.
type reply struct {
	tree    *syntax.Tree
	failure *source.Fault
	// bloated is set by a worker that holds too much memory to be kept.
	bloated bool
}

func (r reply) outcome() (*syntax.Tree, error) {
	if r.failure != nil {
		return nil, r.failure
	}
	return r.tree, nil
}

func writeReply(w *bufio.Writer, answer reply) error {
	var bloated []byte
	if answer.bloated {
		bloated = []byte{1}
	}
	if answer.failure != nil {
		encoded, _ := json.Marshal(answer.failure) // plain fields always encode
		return writeFields(w, bloated, encoded, nil, nil, nil)
	}
	tree := answer.tree.Fields()
	return writeFields(w, bloated, nil, tree[0], tree[1], tree[2])
}

func readReply(r io.Reader) (reply, error) {
	fields, err := readFields(r, 5)
	if err != nil {
		return reply{}, err
	}
	answer := reply{bloated: len(fields[0]) > 0}
	if len(fields[1]) > 0 {
		answer.failure = new(source.Fault)
		return answer, json.Unmarshal(fields[1], answer.failure)
	}
	answer.tree = syntax.Fields(fields[2:]).Tree()
	return answer, nil
}
