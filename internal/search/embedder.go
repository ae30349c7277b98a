package search

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

const maxEmbeddingsReply = 32 << 20

// ErrRefused means that the endpoint is up, but will not take a text: most often, one too long for its model.
var ErrRefused = errors.New("it refused the text")

// Embedder asks an OpenAI-compatible endpoint for the vectors of texts.
type Embedder struct {
	Model string
	// Floor is the least cosine at which two texts are taken to be related.
	Floor float64

	url, key string
}

// NewEmbedder returns nil if address is empty. The address may leave out its final /embeddings.
func NewEmbedder(address, model, key string, floor float64) (*Embedder, error) {
	if address == "" {
		if model != "" || key != "" {
			return nil, errors.New("--embeddings-model and --embeddings-key need --embeddings-url")
		}
		return nil, nil //nolint:nilnil // No endpoint is a valid setting.
	}
	u, err := url.Parse(address)
	switch {
	case err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "":
		return nil, errors.New("--embeddings-url is an http or https address, such as https://models.example.com/v1")
	case model == "":
		return nil, errors.New("--embeddings-url needs --embeddings-model, the name of the model to ask for")
	case !(floor >= 0 && floor < 1):
		return nil, errors.New("--embeddings-floor is a cosine from 0 to below 1")
	}
	u.Path = strings.TrimSuffix(strings.TrimSuffix(u.Path, "/"), "/embeddings") + "/embeddings"
	return &Embedder{Model: model, Floor: floor, url: u.String(), key: strings.TrimSpace(key)}, nil
}

// Embed returns a vector for each text, in order.
func (e *Embedder) Embed(ctx context.Context, texts []string) ([]Vector, error) {
	var reply struct {
		Data []struct {
			Index     int
			Embedding Vector
		}
	}
	if err := e.post(ctx, map[string]any{"model": e.Model, "input": texts, "encoding_format": "float"}, &reply); err != nil {
		return nil, fmt.Errorf("the embeddings endpoint: %w", err)
	}
	vectors := make([]Vector, len(texts))
	for _, item := range reply.Data {
		if item.Index >= 0 && item.Index < len(vectors) {
			vectors[item.Index] = item.Embedding.unit()
		}
	}
	for i, vector := range vectors {
		if len(vector) == 0 {
			return nil, fmt.Errorf("the embeddings endpoint gave no vector for text %d of %d", i+1, len(texts))
		}
	}
	return vectors, nil
}

// embedAccepted is Embed, with a nil vector for each text that is refused while others are not.
func (e *Embedder) embedAccepted(ctx context.Context, texts []string) ([]Vector, error) {
	vectors, err := e.Embed(ctx, texts)
	if !errors.Is(err, ErrRefused) {
		return vectors, err
	}
	// An endpoint that refuses even this has the wrong model, or the like.
	if _, err := e.Embed(ctx, []string{"skill"}); err != nil {
		return nil, err
	}
	vectors = make([]Vector, len(texts))
	for i, text := range texts {
		if one, err := e.Embed(ctx, []string{text}); err == nil {
			vectors[i] = one[0]
		} else if !errors.Is(err, ErrRefused) {
			return nil, err
		}
	}
	return vectors, nil
}

func (e *Embedder) post(ctx context.Context, body, reply any) error {
	encoded, err := json.Marshal(body)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(encoded))
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	switch response.StatusCode {
	case http.StatusOK:
		return json.NewDecoder(io.LimitReader(response.Body, maxEmbeddingsReply)).Decode(reply)
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		return fmt.Errorf("%w: %s", ErrRefused, response.Status)
	}
	return fmt.Errorf("it answered %s", response.Status)
}
