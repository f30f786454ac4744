// Package userdata does in Go what an instance does with Ballast's user data.
package userdata

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws"
)

// Resolve returns the bootstrap data that user data contains or leads to. The user data is not in base64. As on an
// instance, secrets and parameters are deleted once read, so a second call for them fails.
func Resolve(ctx context.Context, config aws.Config, userData []byte) ([]byte, error) {
	if bytes.HasPrefix(userData, []byte{0x1f, 0x8b}) {
		var err error
		if userData, err = gunzip(userData); err != nil {
			return nil, err
		}
	}
	if script, ok := BootScript(userData); ok {
		return fetchChunks(ctx, config, script)
	}
	if source, ok := ignitionSource(userData); ok {
		return fetchObject(ctx, config, source)
	}
	return userData, nil
}

func gunzip(compressed []byte) ([]byte, error) {
	reader, err := gzip.NewReader(bytes.NewReader(compressed))
	if err != nil {
		return nil, fmt.Errorf("cannot decompress: %w", err)
	}
	return io.ReadAll(reader)
}
