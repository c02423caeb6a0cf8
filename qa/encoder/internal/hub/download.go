package hub

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"github.com/fedpriv/fedpriv/internal/input"
)

// A download brings one file into the cache.
type download struct {
	settings
	model, file string
	progress    func(file string, done, total int64)
}

// run fetches the file at a revision, and returns the commit that this was.
func (d download) run(ctx context.Context, revision string, cache cache) (commit string, err error) {
	watched, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	watchdog := time.AfterFunc(d.patience, func() {
		giveUp(fmt.Errorf("nothing arrived for %v, which is HF_HUB_DOWNLOAD_TIMEOUT", d.patience))
	})
	defer watchdog.Stop()

	response, err := d.get(watched, revision)
	if err != nil {
		return "", cmp.Or(ctx.Err(), d.failed(cmp.Or(context.Cause(watched), err)))
	}
	defer response.Body.Close() //nolint:errcheck // It was only read.
	if response.StatusCode != http.StatusOK {
		return "", d.refused(response.StatusCode)
	}
	want, err := readPromise(response)
	if err != nil {
		return "", d.failed(err)
	}
	if revision != "main" && want.commit != revision {
		return "", d.failed(errors.New("the answer is from another commit than was asked for"))
	}
	if err := cache.prepare(want.commit); err != nil {
		return "", err
	}
	if blob := cache.path("blobs", want.hash); want.check(blob) != nil {
		body := &meter{Reader: response.Body, report: func(done int64) {
			watchdog.Reset(d.patience)
			if d.progress != nil {
				d.progress(d.file, done, max(want.size, 0))
			}
		}}
		err := store(blob, body, want)
		if _, onDisk := errors.AsType[*fs.PathError](err); onDisk {
			return "", unwritable(err)
		} else if err != nil {
			return "", cmp.Or(ctx.Err(), d.failed(cmp.Or(context.Cause(watched), err)))
		}
	}
	return want.commit, cache.link(want.commit, d.file, want.hash)
}

func (d download) get(ctx context.Context, revision string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.endpoint.JoinPath(d.model, "resolve", revision, d.file).String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "fedpriv")
	request.Header.Set("Accept-Encoding", "identity") // So that Content-Length is the file's.
	if d.token != "" {
		request.Header.Set("Authorization", "Bearer "+d.token)
	}
	client := http.Client{CheckRedirect: func(next *http.Request, earlier []*http.Request) error {
		// Left alone, net/http would pass the token to subdomains and other ports.
		if next.URL.Scheme != d.endpoint.Scheme || next.URL.Host != d.endpoint.Host {
			next.Header.Del("Authorization")
		}
		if len(earlier) >= 10 {
			return errors.New("there are too many redirects")
		}
		return nil
	}}
	response, err := client.Do(request)
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return nil, wrapped.Err // Without the address, which may be a signed one.
	}
	return response, err
}

// store makes the blob appear only once it is whole and as promised.
func store(blob string, body io.Reader, want promise) error {
	pending, err := renameio.NewPendingFile(blob, renameio.WithTempDir(filepath.Dir(blob)), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer pending.Cleanup() //nolint:errcheck // A leftover is never taken for a blob.
	if want.size >= 0 {
		body = io.LimitReader(body, want.size+1)
	}
	if _, err := io.Copy(pending, body); err != nil {
		return err
	}
	if err := want.check(pending.Name()); err != nil {
		return err
	}
	return pending.CloseAtomicallyReplace()
}

func (d download) failed(cause error) error {
	return input.Errorf("cannot download %s of %s from %s: %w; check the network and HF_ENDPOINT and try again, %s",
		d.file, d.model, d.endpoint.Host, cause, alternatives)
}

func (d download) refused(status int) error {
	cause := fmt.Errorf("the answer is %d %s", status, http.StatusText(status))
	if status != http.StatusUnauthorized && status != http.StatusForbidden && status != http.StatusNotFound {
		return d.failed(cause)
	}
	// The hub answers alike for a model that is private and one that is not there.
	return input.Errorf("%q is not a folder, and %s has no %s for it (%w); check the name, set HF_TOKEN if the model is private or gated, %s",
		d.model, d.endpoint.Host, d.file, cause, alternatives)
}

// A meter reports how many bytes have been read so far.
type meter struct {
	io.Reader
	done   int64
	report func(done int64)
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.Reader.Read(p)
	if n > 0 {
		m.done += int64(n)
		m.report(m.done)
	}
	return n, err
}
