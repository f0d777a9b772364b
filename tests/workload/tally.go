// An ordinary Go program, with closures and inlined calls. tests/toolchains compiles it.
package main

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"sort"
)

type tally struct {
	counts map[string]int
}

func (t *tally) add(word string) {
	t.counts[word]++
}

func (t *tally) words() []string {
	var all []string
	for word := range t.counts {
		all = append(all, word)
	}
	sort.Slice(all, func(a, b int) bool { return t.counts[all[a]] > t.counts[all[b]] })
	return all
}

func main() {
	t := tally{counts: map[string]int{}}
	for _, argument := range os.Args {
		for _, word := range regexp.MustCompile(`\w+`).FindAllString(argument, -1) {
			t.add(word)
		}
	}
	text, err := json.Marshal(t.words())
	fmt.Println(string(text), err)
}
