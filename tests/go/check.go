// Command check has Go's note and tlog packages judge a run's seals and proofs.
//
// It reads a history as JSON on standard input, and prints how much it accepted.
package main

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

type history struct {
	Key         string
	IDs         []string // of the events, in hex
	Seals       []string // Seals[n] covers n+1 events
	Proofs      []string // whole tlog-proof files
	Consistency []struct {
		Old, New int64
		Hashes   []tlog.Hash
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// open checks a seal's signature and returns the tree that it names.
func open(seal string, key note.Verifier) tlog.Tree {
	text := must(note.Open([]byte(seal), note.VerifierList(key))).Text
	lines := strings.Split(text, "\n")
	if len(lines) != 4 || lines[0] != key.Name() {
		log.Fatalf("not a checkpoint of %s: %q", key.Name(), text)
	}
	return tlog.Tree{N: must(strconv.ParseInt(lines[1], 10, 64)), Hash: must(tlog.ParseHash(lines[2]))}
}

func checkProof(proof string, key note.Verifier, ids []string) {
	head, seal, _ := strings.Cut(proof, "\n\n")
	lines := strings.Split(head, "\n")
	index := must(strconv.ParseInt(strings.TrimPrefix(lines[2], "index "), 10, 64))
	var path tlog.RecordProof
	for _, line := range lines[3:] {
		path = append(path, must(tlog.ParseHash(line)))
	}
	tree := open(seal, key)
	leaf := tlog.RecordHash(must(hex.DecodeString(ids[index])))
	check(tlog.CheckRecord(path, tree.N, tree.Hash, index, leaf))
}

func main() {
	var run history
	check(json.NewDecoder(os.Stdin).Decode(&run))
	key := must(note.NewVerifier(run.Key))
	trees := map[int64]tlog.Hash{}
	for _, seal := range run.Seals {
		tree := open(seal, key)
		trees[tree.N] = tree.Hash
	}
	for _, proof := range run.Proofs {
		checkProof(proof, key, run.IDs)
	}
	for _, step := range run.Consistency {
		check(tlog.CheckTree(step.Hashes, step.New, trees[step.New], step.Old, trees[step.Old]))
	}
	fmt.Println(len(trees), "seals,", len(run.Proofs), "inclusions,", len(run.Consistency), "extensions")
}
