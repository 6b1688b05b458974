package mcpserver

import (
	"os"
	"strconv"
	"strings"
)

// findClient names the process that started this server, or is "" if that cannot be seen, as from a container.
// A shell or a launcher such as npx hands its own input on, so the client is the nearest ancestor with another.
func findClient() (string, error) {
	input, _ := os.Readlink("/proc/self/fd/0")
	for pid := strconv.Itoa(os.Getppid()); pid != "0"; {
		name, parent := describeProcess(pid)
		if theirs, _ := os.Readlink("/proc/" + pid + "/fd/0"); theirs != input || name == "" {
			return name, nil
		}
		pid = parent
	}
	return "", nil
}

// describeProcess returns a name that no later process with the same id has, or "" if there is no such process.
func describeProcess(pid string) (name, parent string) {
	const parentField, startField = 1, 19 // counted from after the command, which may hold spaces
	stat, _ := os.ReadFile("/proc/" + pid + "/stat")
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startField {
		return "", ""
	}
	return pid + "_" + fields[startField] + "_" + system(), fields[parentField]
}

// system names the boot and the namespace in which a process's id means something.
func system() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	return strings.Trim(namespace, "pid:[]") + "-" + strings.TrimSpace(string(boot))
}

// hasEnded is false for a client of another machine or container that shares the data directory, since that cannot be told.
func hasEnded(client string) bool {
	pid, _, _ := strings.Cut(client, "_")
	name, _ := describeProcess(pid)
	return name != client && strings.HasSuffix(client, "_"+system())
}
