package feishu

import (
	"fmt"
	"testing"
)

func TestPostsAndMentionsBecomePlainText(t *testing.T) {
	const mentions = `[{"key": "@_user_1", "id": {"open_id": "ou_bot"}}, {"key": "@_user_10", "name": "李雷", "id": {"open_id": "ou_li"}}]`
	for _, test := range []struct{ kind, content, want string }{
		{"text", `{"text": "@_user_1 /quick ask @_user_10"}`, "/quick ask @李雷"},
		{"text", `{"text": "/progress @_user_1"}`, "/progress"},
		{"text", `{"text": "@_user_1"}`, ""},
		{"text", `not JSON`, ""},
		{"post", `{"title": "", "content": [[{"tag": "at", "user_id": "@_user_1"}, {"tag": "text", "text": " /quick"}],
			[{"tag": "text", "text": "- see "}, {"tag": "a", "text": "this"}, {"tag": "img"}]]}`, "/quick\n- see this"},
	} {
		got, ok := parseMessage(fmt.Appendf(nil, `{"event": {"sender": {"sender_type": "user", "sender_id": {"open_id": "ou_pat"}},
			"message": {"message_id": "om_1", "chat_type": "group", "message_type": %q, "content": %q, "mentions": %s}}}`,
			test.kind, test.content, mentions), "ou_bot")
		if got.Text != test.want || ok != (test.want != "") {
			t.Errorf("%s: got %q, %v", test.content, got.Text, ok)
		}
	}
}
