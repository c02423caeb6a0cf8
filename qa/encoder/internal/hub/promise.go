package hub

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"strings"
)

// A promise is what the hub says of a file before sending it.
type promise struct {
	commit string
	// hash is a large file's SHA-256, or a small one's name as a Git object.
	hash string
	// size is -1 if it is not known.
	size int64
}

var hashPattern = regexp.MustCompile(`^(?:[0-9a-f]{40}|[0-9a-f]{64})$`)

// linkedHash is the header that gives the hash of a file stored elsewhere.
const linkedHash = "X-Linked-Etag"

func readPromise(response *http.Response) (promise, error) {
	header := response.Header
	p := promise{
		commit: header.Get("X-Repo-Commit"),
		hash:   strings.Trim(strings.TrimPrefix(cmp.Or(header.Get(linkedHash), header.Get("Etag")), "W/"), `"`),
		size:   -1,
	}
	if size, err := strconv.ParseInt(header.Get("X-Linked-Size"), 10, 62); err == nil {
		p.size = size
	} else if response.StatusCode == http.StatusOK {
		p.size = response.ContentLength
	}
	// Both become file names.
	if !commitPattern.MatchString(p.commit) || !hashPattern.MatchString(p.hash) {
		return promise{}, errors.New("the answer lacks the commit or the hash that a hub gives")
	}
	return p, nil
}

// check holds the file at path to the promise.
func (p promise) check(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // It was only read.
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if p.size >= 0 && info.Size() != p.size {
		return fmt.Errorf("what arrived is not the %d bytes promised", p.size)
	}
	hash := sha256.New()
	if len(p.hash) == hex.EncodedLen(sha1.Size) {
		hash = sha1.New()
		fmt.Fprintf(hash, "blob %d\x00", info.Size())
	}
	if _, err := io.Copy(hash, file); err != nil {
		return err
	}
	if hex.EncodeToString(hash.Sum(nil)) != p.hash {
		return errors.New("what arrived does not have the hash promised")
	}
	return nil
}
