package garbage

import (
	"fmt"
	"os"
	"runtime/debug"
	"strconv"
)

// memoryLimitVariable has the container's limit in bytes, or the node's memory if it has none. The kubelet sets it.
const memoryLimitVariable = "CONTAINER_MEMORY_LIMIT"

// LimitMemory has the garbage collector work harder before the kernel would kill the container.
func LimitMemory() error {
	text := os.Getenv(memoryLimitVariable)
	if text == "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	limit, err := strconv.ParseUint(text, 10, 63)
	if err != nil {
		return fmt.Errorf("%s is %q: write a number of bytes, or set GOMEMLIMIT", memoryLimitVariable, text)
	}
	if limit > 0 {
		debug.SetMemoryLimit(int64(limit - limit/10)) // the kernel also counts the program's code, and its own buffers
	}
	return nil
}
