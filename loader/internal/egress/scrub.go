package egress

import (
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/triggerfish/triggerfish/loader/internal/redact"
)

// scrub takes secrets out of a response. Its body is decoded for that, and still streams.
func scrub(response *http.Response, redactor *redact.Redactor) (*http.Response, error) {
	raw := response.Body
	decode := decoderOf(strings.Join(response.Header.Values("Content-Encoding"), ","))
	if response.ContentLength == 0 || raw == http.NoBody {
		decode = decoderOf("")
	}
	if decode == nil {
		_ = raw.Close()
		return nil, errors.New("the response has a Content-Encoding that was not asked for, so it cannot be checked for secrets")
	}
	header := http.Header{}
	for name, values := range response.Header {
		for _, value := range values {
			header.Add(redactor.Redact(name), redactor.Redact(value))
		}
	}
	header.Del("Content-Encoding")
	header.Del("Content-Length")
	scrubbed, writer := io.Pipe()
	go func() {
		decoded, err := decode(raw)
		if err == nil {
			err = redactor.Copy(writer, decoded)
		}
		_ = writer.CloseWithError(scrubError(err, redactor))
	}()
	response.Status, response.Header, response.Body = redactor.Redact(response.Status), header, scrubbedBody{scrubbed, raw}
	return response, nil
}

// decoderOf returns nil for an encoding that it does not know.
func decoderOf(encoding string) func(io.Reader) (io.Reader, error) {
	switch strings.ToLower(encoding) {
	case "", "identity":
		return func(r io.Reader) (io.Reader, error) { return r, nil }
	case "gzip", "x-gzip":
		return func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) }
	case "deflate":
		return func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) }
	}
	return nil
}

type scrubbedBody struct {
	*io.PipeReader
	raw io.Closer
}

func (b scrubbedBody) Close() error { return errors.Join(b.PipeReader.Close(), b.raw.Close()) }

// scrubbedError is an error that may have quoted a response, as net/http's do when one is malformed.
type scrubbedError struct {
	text  string
	cause error
}

func (e scrubbedError) Error() string { return e.text }
func (e scrubbedError) Unwrap() error { return e.cause }

func scrubError(err error, redactor *redact.Redactor) error {
	if err == nil {
		return nil
	}
	return scrubbedError{redactor.Redact(err.Error()), err}
}
