package sandbox

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"

	"github.com/triggerfish/triggerfish/loader/internal/egress"
)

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
