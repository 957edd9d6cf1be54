package dev.workflowstream.benchmarks.harness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** CPU time from Linux's {@code /proc}. Where that does not show a process, the time is NaN. */
public final class Cpu {

    private static final int MICROS_PER_TICK = 10_000;

    // Fields of /proc/<pid>/stat, counted from the one after the name.
    private static final int OWN = 11;
    private static final int REAPED = 13;

    private Cpu() {}

    /** The parent of a PostgreSQL backend, or -1 if the server is not on this machine. */
    public static long postmasterOf(long backend) {
        return ProcessHandle.of(backend)
                .filter(process -> text(backend).contains("(postgres)"))
                .flatMap(ProcessHandle::parent)
                .map(ProcessHandle::pid)
                .orElse(-1L);
    }

    /** Of a process and its children, with those that have exited. */
    public static double micros(long pid) {
        while (true) {
            double reaped = ticks(pid, REAPED);
            double living = ProcessHandle.of(pid).stream()
                    .flatMap(ProcessHandle::children)
                    .mapToDouble(child -> ticks(child.pid(), OWN))
                    .filter(Double::isFinite)
                    .sum();
            // Otherwise a child has exited meanwhile, and may be in neither sum.
            if (Double.compare(reaped, ticks(pid, REAPED)) == 0) {
                return (ticks(pid, OWN) + reaped + living) * MICROS_PER_TICK;
            }
        }
    }

    /** Of this process alone. */
    public static double ownMicros() {
        return ticks(ProcessHandle.current().pid(), OWN) * MICROS_PER_TICK;
    }

    /** User time, and the system time that follows it. */
    private static double ticks(long pid, int field) {
        String text = text(pid);
        if (text.isEmpty()) {
            return Double.NaN;
        }
        String[] fields = text.substring(text.lastIndexOf(')') + 2).split(" ", -1);
        return Double.parseDouble(fields[field]) + Double.parseDouble(fields[field + 1]);
    }

    private static String text(long pid) {
        try {
            return Files.readString(Path.of("/proc/" + pid + "/stat"));
        } catch (IOException e) {
            return "";
        }
    }
}
