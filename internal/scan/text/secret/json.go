package secret

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/triggerfish/triggerfish/internal/plaintext"
)

// InJSON returns the values of a JSON file that the names of their keys show to be credentials, in order.
// Labels, schemas, references and placeholders are none. It reads as far as the text is valid.
func InJSON(fileName, text string) (found []Secret) {
	values, accounts := valuesOf(text), map[int]bool{}
	isTranslation := translationFile().MatchString(fileName)
	for _, v := range values {
		accounts[v.object] = accounts[v.object] || namesAccount(v.key, v.text)
	}
	for _, v := range values {
		key := v.key
		if key == "value" || key == "default" {
			key = v.parentKey
		}
		if !isCredential(key, v.text, surroundings{accounts[v.object], isTranslation}) {
			key = v.parentKey
			if !isAmongCredentials(key, v.key, v.text) {
				continue
			}
		}
		found = append(found, Secret{fmt.Sprintf("a value under the key %q", plaintext.Cut(Mask(key), 60)), v.start, v.end})
	}
	return found
}

var translationFile = plaintext.Pattern(`(?i)(^|[/._-])(locales?|i18n|l10n|lang|languages?|translations?|messages|strings|labels)[/._-]|` +
	`(^|/)([a-z]{2}[_-][a-z]{2}|ar|cs|da|de|el|en|es|fi|fr|he|hi|hr|hu|id|it|ja|ko|nb|nl|pl|pt|ro|ru|sk|sv|th|tr|uk|vi|zh)\.json$`)

// jsonValue is a string or a number, with the keys that lead to it. An element of an array has the array's.
type jsonValue struct {
	text, key, parentKey string
	// object is the same for the values that stand side by side.
	object     int
	start, end int
}

func valuesOf(text string) (values []jsonValue) {
	type level struct {
		jsonValue
		isObject, wantsKey bool
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for open := []level{{}}; ; {
		before := int(decoder.InputOffset())
		token, err := decoder.Token()
		if err != nil {
			return values
		}
		top := &open[len(open)-1]
		if key, isText := token.(string); isText && top.wantsKey {
			top.key, top.wantsKey = key, false
			continue
		}
		top.wantsKey = top.isObject
		switch token {
		case json.Delim('{'):
			open = append(open, level{jsonValue{parentKey: top.key, object: before}, true, true})
		case json.Delim('['):
			open = append(open, level{jsonValue: top.jsonValue})
		case json.Delim('}'), json.Delim(']'):
			open = open[:len(open)-1]
		case nil, true, false:
		default:
			v := top.jsonValue
			v.text, v.end = fmt.Sprint(token), int(decoder.InputOffset())
			v.start = v.end - len(strings.TrimLeft(text[before:v.end], " \t\r\n:,"))
			values = append(values, v)
		}
	}
}
