package importer

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"kelix/markdown/lazy"
)

var yamlHeader = lazy.Regexp(`(?s)^(\s*---[ \t]*\n.*?\n)---[ \t]*(?:\n|$)`)

// cutYAMLHeader leaves the opening line in the header, so that an error has the file's line number.
func cutYAMLHeader(text string) (header, body string) {
	if m := yamlHeader().FindStringSubmatch(text); m != nil {
		return m[1], text[len(m[0]):]
	}
	return "", text
}

// yaml returns the YAML at the start of a file as if it were JSON, or nothing if it is not valid.
func (r *fileReader) yaml(file, text string) jsonValue {
	var root yaml.Node
	if err := yaml.Unmarshal([]byte(text), &root); err != nil {
		r.fail(file, 0, "this is not valid YAML: "+strings.TrimPrefix(err.Error(), "yaml: "), "mend it there; a value with a colon in it needs quotes")
	}
	if len(root.Content) == 0 {
		return jsonValue{}
	}
	return yamlValue(root.Content[0])
}

func yamlValue(node *yaml.Node) jsonValue {
	v := jsonValue{isObject: node.Kind == yaml.MappingNode}
	if node.Tag != "!!null" {
		v.scalar = node.Value
	}
	for i, child := range node.Content {
		if !v.isObject {
			v.members = append(v.members, yamlValue(child))
		} else if i%2 == 1 {
			member := yamlValue(child)
			member.name = node.Content[i-1].Value
			v.members = append(v.members, member)
		}
	}
	return v
}
