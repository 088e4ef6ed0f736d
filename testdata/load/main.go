// Load has 64 goroutines and 8 C threads allocate and free each other's blocks
// for a given time, under profiling and constant collection, and prints its
// resident size in pages after each tenth. With "errors", they all overflow at once.
// With "stops", it prints the stacks of any goroutine that was preempted inside the allocator.
// With "mappings", it prints its resident size before and after it maps a gigabyte in pieces and runs a thread on each.
package main

/*
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { slot_count = 4096 };
void *slots[slot_count];
static int stopping;
static pthread_t threads[8];

static void *churn(void *seed) {
	for (unsigned r = (uintptr_t)seed; !__atomic_load_n(&stopping, __ATOMIC_RELAXED);) {
		r = r * 1664525 + 1013904223;
		size_t size = 1 + (r >> 20);
		free(__atomic_exchange_n(&slots[(r >> 8) % slot_count], memset(malloc(size), 1, size), __ATOMIC_ACQ_REL));
	}
	return NULL;
}

static void start(void) {
	for (uintptr_t i = 0; i < 8; i++)
		if (pthread_create(&threads[i], NULL, churn, (void *)i))
			abort();
}

static void stop(void) {
	__atomic_store_n(&stopping, 1, __ATOMIC_RELAXED);
	for (int i = 0; i < 8; i++)
		pthread_join(threads[i], NULL);
}

static void *idle(void *unused) { return unused; }

static void run_on(void *stack, size_t size) {
	pthread_t thread;
	pthread_attr_t attributes;
	if (pthread_attr_init(&attributes) || pthread_attr_setstack(&attributes, stack, size) || pthread_create(&thread, &attributes, idle, NULL))
		abort();
	pthread_join(thread, NULL);
	pthread_attr_destroy(&attributes);
}
*/
import "C"

import (
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

func main() {
	if len(os.Args) < 2 {
		return
	}
	var workers sync.WaitGroup
	defer workers.Wait()
	if os.Args[1] == "errors" {
		together := make(chan struct{})
		for range 64 {
			workers.Go(func() {
				p := C.malloc(8)
				<-together
				*(*byte)(unsafe.Add(p, 8)) = 1
			})
		}
		close(together)
		return
	}
	if os.Args[1] == "stops" {
		printStopsInAllocator()
		return
	}
	if os.Args[1] == "mappings" {
		printResidentSize()
		mapAndRunThreads()
		printResidentSize()
		return
	}
	duration, err := time.ParseDuration(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	if err := pprof.StartCPUProfile(io.Discard); err != nil {
		log.Fatal(err)
	}
	defer pprof.StopCPUProfile()
	var stopping atomic.Bool
	defer stopping.Store(true)
	C.start()
	defer C.stop()
	for range 64 {
		workers.Go(func() {
			for !stopping.Load() {
				size := 1 + rand.IntN(4096)
				p := C.malloc(C.size_t(size))
				copy(unsafe.Slice((*byte)(p), size), make([]byte, size))
				C.free(atomic.SwapPointer(&C.slots[rand.IntN(C.slot_count)], p))
				runtime.Gosched()
			}
		})
	}
	workers.Go(func() {
		for !stopping.Load() {
			runtime.GC()
		}
	})
	for range 10 {
		time.Sleep(duration / 10)
		printResidentSize()
	}
}

func printResidentSize() {
	sizes, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(strings.Fields(string(sizes))[1])
}

func mapAndRunThreads() {
	const piece = 4 << 20
	for range 1 << 30 / piece {
		stack, err := syscall.Mmap(-1, 0, piece, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_PRIVATE|syscall.MAP_ANON)
		if err != nil {
			log.Fatal(err)
		}
		C.run_on(unsafe.Pointer(&stack[0]), piece)
		if err := syscall.Madvise(stack, syscall.MADV_DONTNEED); err != nil {
			log.Fatal(err)
		}
	}
}

func printStopsInAllocator() {
	var stopping atomic.Bool
	var worker sync.WaitGroup
	worker.Go(func() {
		for !stopping.Load() {
			C.free(C.malloc(24))
		}
	})
	buffer, inAllocator := make([]byte, 1<<16), regexp.MustCompile(`goasan.invalid/(heap|trace|sys)\.`)
	for range 3000 {
		time.Sleep(100 * time.Microsecond)
		if stacks := string(buffer[:runtime.Stack(buffer, true)]); inAllocator.MatchString(stacks) {
			fmt.Print(stacks)
			break
		}
	}
	stopping.Store(true)
	worker.Wait()
}
