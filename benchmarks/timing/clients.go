package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

const visitLength = 4 * time.Second

// measureServing runs a line that serves the web API at $address, for as long as clients visit it.
func (p place) measureServing(ctx context.Context, line string, clients int) (r result, err error) {
	questions, err := p.testQuestions()
	if err != nil {
		return r, err
	}
	both, ctx := errgroup.WithContext(ctx)
	serving, stop := context.WithCancel(ctx)
	defer stop()
	both.Go(func() (err error) {
		r, _, err = p.measure(serving, line)
		return err
	})
	var waits []time.Duration
	var length time.Duration
	both.Go(func() (err error) {
		v := &visit{url: "http://" + p.variables["address"] + "/api/ask", questions: questions}
		if waits, length, err = v.run(ctx, clients); err == nil {
			stop()
		}
		return err
	})
	if err := both.Wait(); err != nil {
		return r, err
	}
	slices.Sort(waits)
	r.MedianSeconds, r.P99Seconds = waits[len(waits)/2].Seconds(), waits[len(waits)*99/100].Seconds()
	r.PerSecond = float64(len(waits)) / length.Seconds()
	return r, nil
}

type visit struct {
	url       string
	questions []string
	client    http.Client
	asked     atomic.Int64
}

// run has each client ask one question after another, and returns how long each took, and the whole.
func (v *visit) run(ctx context.Context, clients int) ([]time.Duration, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	v.client.Transport = &http.Transport{MaxIdleConnsPerHost: clients}
	defer v.client.CloseIdleConnections()
	// The first answer waits for the server to start and load its model.
	for err := v.ask(ctx); err != nil; err = v.ask(ctx) {
		if !errors.Is(err, syscall.ECONNREFUSED) {
			return nil, 0, err
		}
		time.Sleep(10 * time.Millisecond)
	}

	waits, start := make([][]time.Duration, clients), time.Now()
	all, ctx := errgroup.WithContext(ctx)
	for i := range waits {
		all.Go(func() error {
			for sent := start; sent.Sub(start) < visitLength; sent = time.Now() {
				if err := v.ask(ctx); err != nil {
					return err
				}
				waits[i] = append(waits[i], time.Since(sent))
			}
			return nil
		})
	}
	err := all.Wait()
	return slices.Concat(waits...), time.Since(start), err
}

func (v *visit) ask(ctx context.Context) error {
	// The server remembers wordings. A serial number makes each a new one.
	n := int(v.asked.Add(1))
	body, err := json.Marshal(map[string]string{"question": fmt.Sprint(v.questions[n%len(v.questions)], " ", n)})
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, v.url, bytes.NewReader(body))
	if err != nil {
		return err
	}
	response, err := v.client.Do(request)
	if err != nil {
		return err
	}
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the server answered %s: %.200q", response.Status, answer)
	}
	return errors.Join(err, response.Body.Close())
}
