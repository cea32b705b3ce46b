// SPDX-License-Identifier: GPL-2.0
// Faults below Go's copy(), on a goroutine's stack.
package main

import (
	"os"
	"runtime"
	"strconv"
	"syscall"
	"unsafe"
)

const pages = 8

//go:noinline
func fill(memory []byte) {
	copy(memory, make([]byte, len(memory)))
}

func main() {
	runtime.LockOSThread()
	memory, err := syscall.Mmap(-1, 0, pages*4096, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_PRIVATE|syscall.MAP_ANON)
	if err != nil {
		panic(err)
	}
	fill(memory)
	os.Stdout.WriteString(`{"label": "slice", "tid": ` + strconv.Itoa(syscall.Gettid()) +
		`, "address": ` + strconv.Itoa(int(uintptr(unsafe.Pointer(&memory[0])))) +
		`, "count": ` + strconv.Itoa(pages) + "}\n")
}
