package hub

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fedpriv/fedpriv/internal/input"
)

// settings are those of huggingface_hub's environment variables that matter here.
type settings struct {
	cache    string
	endpoint *url.URL
	token    string
	offline  bool
	// patience is how long the hub may stay silent.
	patience time.Duration
}

func readSettings() (s settings, err error) {
	s.token = strings.TrimSpace(os.Getenv("HF_TOKEN"))
	s.offline = slices.Contains([]string{"1", "ON", "YES", "TRUE"}, strings.ToUpper(os.Getenv("HF_HUB_OFFLINE")))

	s.endpoint, err = url.Parse(cmp.Or(os.Getenv("HF_ENDPOINT"), "https://huggingface.co"))
	if err != nil || s.endpoint.Host == "" || s.endpoint.Scheme != "https" && s.endpoint.Scheme != "http" {
		// The value is not shown, since it may hold a password.
		return s, input.Errorf("HF_ENDPOINT is not a web address; set it to one like https://huggingface.co, or unset it")
	}
	seconds := cmp.Or(os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"), "30")
	if s.patience, err = time.ParseDuration(seconds + "s"); err != nil || s.patience <= 0 {
		return s, input.Errorf("HF_HUB_DOWNLOAD_TIMEOUT is %q; set it to a positive number of seconds", seconds)
	}

	home := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(cmp.Or(os.Getenv("XDG_CACHE_HOME"), "~/.cache"), "huggingface"))
	s.cache = cmp.Or(os.Getenv("HF_HUB_CACHE"), filepath.Join(home, "hub"))
	if rest, ok := strings.CutPrefix(s.cache, "~/"); ok {
		userHome, err := os.UserHomeDir()
		if err != nil {
			return s, input.Errorf("there is no place for the model cache (%w); set HF_HOME to a folder", err)
		}
		s.cache = filepath.Join(userHome, rest)
	}
	return s, nil
}
