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
	want, err := d.describe(ctx, revision)
	if err != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	if err := cache.prepare(want.commit); err != nil {
		return "", err
	}
	if blob := cache.path("blobs", want.hash); want.check(blob) != nil {
		if err := d.transfer(ctx, blob, want); err != nil {
			return "", cmp.Or(ctx.Err(), err)
		}
	}
	return want.commit, cache.link(want.commit, d.file, want.hash)
}

// describe asks about the file with HEAD, since a mirror's answer to GET may
// have neither commit nor hash.
func (d download) describe(ctx context.Context, revision string) (promise, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, d.patience, d.silence())
	defer cancel()
	response, err := d.ask(ctx, http.MethodHead, revision)
	if err != nil {
		return promise{}, err
	}
	defer response.Body.Close() //nolint:errcheck // It is empty.
	want, err := readPromise(response)
	if err != nil {
		return promise{}, d.failed(err)
	}
	if revision != mainBranch && want.commit != revision {
		return promise{}, d.failed(errors.New("the answer is from another commit than was asked for"))
	}
	return want, nil
}

// transfer takes as long as it needs while bytes keep coming.
func (d download) transfer(ctx context.Context, blob string, want promise) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	watchdog := time.AfterFunc(d.patience, func() { giveUp(d.silence()) })
	defer watchdog.Stop()
	response, err := d.ask(ctx, http.MethodGet, want.commit)
	if err != nil {
		return err
	}
	defer response.Body.Close() //nolint:errcheck // It was only read.
	if want.size < 0 {
		want.size = response.ContentLength
	}
	err = store(blob, want, &meter{Reader: response.Body, report: func(done int64) {
		watchdog.Reset(d.patience)
		if d.progress != nil {
			d.progress(d.file, done, max(want.size, 0))
		}
	}})
	if _, onDisk := errors.AsType[*fs.PathError](err); err == nil || onDisk {
		return unwritable(err)
	}
	return d.failed(cmp.Or(context.Cause(ctx), err))
}

func (d download) ask(ctx context.Context, method, revision string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, d.endpoint.JoinPath(d.model, "resolve", revision, d.file).String(), nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("User-Agent", "fedpriv")
	request.Header.Set("Accept-Encoding", "identity") // So that Content-Length is the file's.
	if d.token != "" {
		request.Header.Set("Authorization", "Bearer "+d.token)
	}
	response, err := (&http.Client{CheckRedirect: d.redirect}).Do(request)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		// The address is left out, since it may be a signed one.
		return nil, d.failed(cmp.Or(context.Cause(ctx), failure.Err))
	}
	if response.StatusCode >= http.StatusBadRequest {
		_ = response.Body.Close()
		return nil, d.refused(response.StatusCode)
	}
	return response, nil
}

func (d download) redirect(next *http.Request, earlier []*http.Request) error {
	// The hub describes a file in the redirect that points to where it is stored.
	if next.Method == http.MethodHead && next.Response.Header.Get(linkedHash) != "" {
		return http.ErrUseLastResponse
	}
	if len(earlier) >= 10 {
		return errors.New("there are too many redirects")
	}
	// Left alone, net/http would pass the token to subdomains and other ports.
	if next.URL.Scheme != d.endpoint.Scheme || next.URL.Host != d.endpoint.Host {
		next.Header.Del("Authorization")
	}
	return nil
}

// store makes the blob appear only once it is whole and as promised.
func store(blob string, want promise, body io.Reader) error {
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

func (d download) silence() error {
	return fmt.Errorf("nothing arrived for %v, which is HF_HUB_DOWNLOAD_TIMEOUT", d.patience)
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
