package tokenizer

import (
	"encoding/json"
	"errors"
	"fmt"
)

// A postProcessor names the tokens that frame every text.
type postProcessor struct {
	Type string

	// BertProcessing and RobertaProcessing give each as [text, id].
	Cls, Sep [2]json.RawMessage

	// TemplateProcessing gives a template that refers to special tokens.
	Single []struct {
		SpecialToken, Sequence struct {
			ID     string
			TypeID int `json:"type_id"`
		}
	}
	SpecialTokens map[string]struct{ IDs []int32 } `json:"special_tokens"`
}

func (p postProcessor) frame() (first, last int32, err error) {
	switch p.Type {
	case "BertProcessing", "RobertaProcessing":
		if json.Unmarshal(p.Cls[1], &first) != nil || json.Unmarshal(p.Sep[1], &last) != nil {
			return 0, 0, errors.New("its post_processor lacks the id of cls or sep")
		}
		return first, last, nil
	case "TemplateProcessing":
		if len(p.Single) == 3 {
			before, text, after := p.Single[0].SpecialToken, p.Single[1].Sequence, p.Single[2].SpecialToken
			firsts, lasts := p.SpecialTokens[before.ID].IDs, p.SpecialTokens[after.ID].IDs
			if len(firsts) == 1 && text.ID == "A" && len(lasts) == 1 && before.TypeID|text.TypeID|after.TypeID == 0 {
				return firsts[0], lasts[0], nil
			}
		}
		return 0, 0, errors.New("a post_processor template other than one token, the text, one token, all of type 0, is not supported")
	}
	return 0, 0, fmt.Errorf("the post_processor %q is not supported", p.Type)
}
