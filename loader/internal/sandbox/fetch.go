package sandbox

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"net"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/text/encoding/charmap"

	"github.com/triggerfish/triggerfish/loader/internal/egress"
)

const bodyChunkBytes = 64 << 10

// fetch is the host's half of guest/fetch.ts.
func (p *Process) fetch(ctx context.Context, args json.RawMessage, part func(any) error) (any, error) {
	request, err := decodeRequest(args)
	if err != nil {
		return nil, err
	}
	// Deno reads a redirect's URL, as it read the first. Its answer is checked like any other URL.
	request.Resolve = func(location, base string) (resolved string, err error) {
		err = p.call(ctx, "resolve", []string{headerText(location), base}, &resolved)
		return resolved, err
	}
	response, err := p.config.Fetch(ctx, request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	if err := part(head(response)); err != nil {
		return nil, err
	}
	chunk := make([]byte, bodyChunkBytes)
	for {
		size, err := response.Body.Read(chunk)
		if size > 0 {
			if err := part(chunk[:size]); err != nil {
				return nil, err
			}
		}
		if errors.Is(err, io.EOF) {
			return nil, nil
		} else if err != nil {
			return nil, err
		}
	}
}

// In JavaScript each character of a header stands for one byte, hence ISO 8859-1 both ways.
func decodeRequest(args json.RawMessage) (egress.Request, error) {
	var wire struct {
		Method, URL, Redirect string
		Headers               [][2]string
		Body                  []byte
	}
	if err := json.Unmarshal(args, &wire); err != nil {
		return egress.Request{}, err
	}
	header := http.Header{}
	for _, pair := range wire.Headers {
		value, err := charmap.ISO8859_1.NewEncoder().String(pair[1])
		if err != nil {
			return egress.Request{}, err
		}
		header.Add(pair[0], value)
	}
	return egress.Request{Method: wire.Method, URL: wire.URL, Header: header, Body: wire.Body, Redirect: wire.Redirect}, nil
}

func headerText(raw string) string {
	text, _ := charmap.ISO8859_1.NewDecoder().String(raw) // every byte is a character
	return text
}

func head(response egress.Response) map[string]any {
	headers := [][2]string{}
	for _, name := range slices.Sorted(maps.Keys(response.Header)) {
		for _, raw := range response.Header[name] {
			headers = append(headers, [2]string{name, headerText(raw)})
		}
	}
	_, statusText, _ := strings.Cut(response.Status, " ")
	return map[string]any{
		"status": response.StatusCode, "statusText": statusText, "headers": headers,
		"url": response.URL, "redirected": response.Redirected,
	}
}

// errorCode returns Node's name for why a request failed, by which HTTP clients decide whether to retry.
func errorCode(ctx context.Context, err error) string {
	lookup, _ := errors.AsType[*net.DNSError](err)
	operation, _ := errors.AsType[*net.OpError](err)
	network, _ := errors.AsType[net.Error](err)
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case errors.Is(err, egress.ErrRefused):
		return "EACCES"
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "ETIMEDOUT"
	case lookup != nil && lookup.IsNotFound:
		return "ENOTFOUND"
	case lookup != nil:
		return "EAI_AGAIN"
	case network != nil && network.Timeout():
		return "ETIMEDOUT"
	case operation != nil && operation.Op == "dial":
		return "ECONNREFUSED"
	case operation != nil, errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "ECONNRESET"
	case isInvalid && invalid.Reason == x509.Expired:
		return "CERT_HAS_EXPIRED"
	case errors.As(err, new(x509.HostnameError)):
		return "ERR_TLS_CERT_ALTNAME_INVALID"
	case errors.As(err, new(x509.UnknownAuthorityError)):
		return "UNABLE_TO_VERIFY_LEAF_SIGNATURE"
	}
	return "EPROTO"
}
