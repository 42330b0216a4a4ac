package main

import (
	"net"
	"strings"
	"testing"
)

func TestATokenIsMadeOnlyBeyondLoopback(t *testing.T) {
	made := map[string]bool{}
	for ip, reachable := range map[string]bool{"127.0.0.1": false, "::1": false, "0.0.0.0": true, "::": true, "192.0.2.1": true} {
		address := &net.TCPAddr{IP: net.ParseIP(ip)}
		var out strings.Builder
		if token := tokenFor(address, "mine", &out); token != "mine" || out.Len() > 0 {
			t.Errorf("%s: a given token became %q, and %q was printed", ip, token, &out)
		}
		token := tokenFor(address, "", &out)
		if !reachable && (token != "" || out.Len() > 0) {
			t.Errorf("%s got the token %q", ip, token)
		}
		if reachable && (len(token) < 20 || made[token] || !strings.Contains(out.String(), "BELIEFGYM_TOKEN="+token)) {
			t.Errorf("%s got the token %q, printed as %q", ip, token, &out)
		}
		made[token] = true
	}
}
