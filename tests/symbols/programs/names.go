// SPDX-License-Identifier: GPL-2.0
// Stops in a goroutine, below a method.
package main

import (
	"runtime"
	"syscall"
)

type cart struct{ items int }

//go:noinline
func (c *cart) add() {
	syscall.Tgkill(syscall.Getpid(), syscall.Gettid(), syscall.SIGWINCH) // line: inner
	c.items++
}

//go:noinline
func checkout() {
	new(cart).add()
}

func init() {
	runtime.LockOSThread()
}

func main() {
	checkout()
}
