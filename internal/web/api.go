// Package web serves the page of `fedpriv ui`, and the JSON API behind it.
//
// Start with [Listen] and [Site.Serve]. The API is in api.go, what keeps
// strangers out in guard.go, and the page under page/. docs/ask.md describes all three.
package web

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"

	"github.com/fedpriv/fedpriv/benchmarks/inquiry"
	"github.com/fedpriv/fedpriv/internal/input"
)

//go:embed page
var embedded embed.FS

// Limits on one request.
const (
	maxRequest  = 16 << 10 // bytes
	maxAnswers  = 100
	completions = 8
	listed      = 50
)

type api struct{ sweep *inquiry.Sweep }

// routes takes every call as a POST, which keeps questions out of URLs and lets
// one check refuse them all from other sites.
func routes(sweep *inquiry.Sweep) http.Handler {
	a, mux := api{sweep}, http.NewServeMux()
	page, _ := fs.Sub(embedded, "page") // it is there, or the build had failed
	mux.Handle("GET /{$}", http.FileServerFS(page))
	mux.Handle("GET /{file}", http.FileServerFS(page))
	mux.Handle("POST /api/run", endpoint(a.run))
	mux.Handle("POST /api/ask", endpoint(a.ask))
	mux.Handle("POST /api/leak", endpoint(a.leak))
	mux.Handle("POST /api/entities", endpoint(a.entities))
	mux.Handle("POST /api/questions", endpoint(a.questions))
	return mux
}

func endpoint[Request any](call func(context.Context, Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var request Request
		decoder := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest))
		decoder.DisallowUnknownFields()
		err := decoder.Decode(&request)
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
			refuse(w, http.StatusRequestEntityTooLarge, fmt.Errorf("the request is over %d bytes long; a question may have %d", maxRequest, inquiry.MaxQuestion))
			return
		}
		if err != nil && !errors.Is(err, io.EOF) {
			refuse(w, http.StatusBadRequest, fmt.Errorf("the request is not the JSON object that %s takes: %w", r.URL.Path, err))
			return
		}
		switch result, err := call(r.Context(), request); {
		case err == nil:
			reply(w, http.StatusOK, result)
		case input.Is(err):
			refuse(w, http.StatusBadRequest, err)
		default:
			refuse(w, http.StatusInternalServerError, err)
		}
	}
}

func reply(w http.ResponseWriter, status int, value any) {
	text, err := json.Marshal(value)
	if err != nil {
		refuse(w, http.StatusInternalServerError, err)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = w.Write(append(text, '\n')) // a client that has left is owed nothing
}

func refuse(w http.ResponseWriter, status int, err error) {
	reply(w, status, inquiry.NewRefusal("", err))
}

// inCell is the part of every request that picks a cell, by its place in the run's list.
type inCell struct {
	Cell int `json:"cell"`
}

func (a api) run(ctx context.Context, r inCell) (result any, err error) {
	err = a.sweep.Use(ctx, r.Cell, func(in *inquiry.Inquiry) error {
		warnings := in.Warnings()
		for _, cell := range a.sweep.Unfinished {
			warnings = append(warnings, fmt.Sprintf("The sweep's cell %s has not finished, and is left out.", cell))
		}
		result = map[string]any{"cells": a.sweep.Cells, "silos": in.Silos(), "warnings": warnings, "notice": in.Notice()}
		return nil
	})
	return result, err
}

type askRequest struct {
	inCell
	Question string   `json:"question"`
	Gold     []string `json:"gold"`
	Top      *int     `json:"top"`
}

func (a api) ask(ctx context.Context, r askRequest) (result any, err error) {
	top := 10
	if r.Top != nil {
		top = *r.Top
	}
	if err := input.Range("top", top, 1, maxAnswers); err != nil {
		return nil, err
	}
	err = a.sweep.Use(ctx, r.Cell, func(in *inquiry.Inquiry) error {
		q, err := in.Parse(r.Question, r.Gold...)
		if err != nil {
			return err
		}
		trace, err := in.Ask(ctx, q, top)
		if err == nil {
			result = struct {
				*inquiry.Trace
				Picture []inquiry.Node `json:"picture"`
			}{trace, trace.Picture}
		}
		return err
	})
	return result, err
}

type leakRequest struct {
	inCell
	TopicID int32 `json:"topic_id"`
}

func (a api) leak(ctx context.Context, r leakRequest) (any, error) {
	return a.sweep.Leak(ctx, r.Cell, r.TopicID)
}

type entitiesRequest struct {
	inCell
	Text string `json:"text"`
}

func (a api) entities(ctx context.Context, r entitiesRequest) (result any, err error) {
	err = a.sweep.Use(ctx, r.Cell, func(in *inquiry.Inquiry) error {
		result = map[string]any{"entities": in.Complete(r.Text, completions)}
		return nil
	})
	return result, err
}

type questionsRequest struct {
	inCell
	Text    string          `json:"text"`
	Outcome inquiry.Outcome `json:"outcome"`
	Skip    int             `json:"skip"`
}

func (a api) questions(ctx context.Context, r questionsRequest) (result any, err error) {
	err = a.sweep.Use(ctx, r.Cell, func(in *inquiry.Inquiry) (err error) {
		result, err = in.List(r.Text, r.Outcome, r.Skip, listed)
		return err
	})
	return result, err
}
