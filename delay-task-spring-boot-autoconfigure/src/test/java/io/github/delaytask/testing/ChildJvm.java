package io.github.delaytask.testing;

import static io.github.delaytask.testing.Patience.awaiting;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import org.awaitility.core.ConditionTimeoutException;

/** A main class of the test class path, running in a process of its own. */
public final class ChildJvm implements AutoCloseable {

    private static final List<String> QUICK_START =
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xmx256m");

    private final OwnedProcess child;
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();
    private final Thread reader;

    private ChildJvm(List<String> command, Map<String, String> environment) {
        var builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().putAll(environment);
        child = new OwnedProcess(builder);
        reader = new Thread(() -> child.process().inputReader(UTF_8).lines().forEach(lines::add), "child-jvm-output");
        reader.setDaemon(true);
        reader.start();
    }

    public static ChildJvm start(Class<?> mainClass, String... args) {
        return start(List.of(), mainClass, args);
    }

    public static ChildJvm start(List<String> jvmOptions, Class<?> mainClass, String... args) {
        return start(Map.of(), jvmOptions, mainClass, args);
    }

    public static ChildJvm start(
            Map<String, String> environment, List<String> jvmOptions, Class<?> mainClass, String... args) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(QUICK_START);
        command.addAll(List.of("-Dfile.encoding=UTF-8", "-Dstdout.encoding=UTF-8"));
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(jvmOptions);
        command.add(mainClass.getName());
        command.addAll(List.of(args));
        return new ChildJvm(command, environment);
    }

    /** Returns the environment that sets a process's system clock wrong, which takes Debian's libfaketime. */
    public static Map<String, String> clockOffBy(int seconds) {
        return Map.of(
                "LD_PRELOAD", "/usr/$LIB/faketime/libfaketimeMT.so.1",
                "FAKETIME", "%+d".formatted(seconds),
                "FAKETIME_DONT_FAKE_MONOTONIC", "1",
                "FAKETIME_FORCE_MONOTONIC_FIX", "0");
    }

    /** Returns what the process has printed so far, on either stream. */
    public List<String> lines() {
        return List.copyOf(lines);
    }

    /** Waits for a line that contains the text, and returns the first such line. */
    public String awaitLine(String text) {
        return awaitLine(line -> line.contains(text));
    }

    /** Waits for a matching line, and returns the first. Fails with the output if the process ends without one. */
    public String awaitLine(Predicate<String> wanted) {
        try {
            awaiting("a line").until(() -> !reader.isAlive() || lines.stream().anyMatch(wanted));
        } catch (ConditionTimeoutException e) {
            throw failure("never printed the expected line");
        }
        Optional<String> line = lines.stream().filter(wanted).findFirst();
        return line.orElseThrow(() -> failure("exited without the expected line"));
    }

    /** Writes a line to the process's standard input. */
    public void send(String line) {
        try {
            child.process().outputWriter(UTF_8).append(line).append('\n').flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public boolean isAlive() {
        return child.process().isAlive();
    }

    /** Sends SIGKILL, and waits until the process has gone and its output has been read. */
    public void kill() {
        child.kill();
        awaitExit();
    }

    /** Sends SIGTERM, and returns at once. */
    public void terminate() {
        child.signal("TERM");
    }

    public void freeze() {
        child.signal("STOP");
    }

    public void thaw() {
        child.signal("CONT");
    }

    /** Waits until the process has ended and its output has been read, and returns its exit code. */
    public int awaitExit() {
        try {
            awaiting("the exit").until(() -> !isAlive() && !reader.isAlive());
        } catch (ConditionTimeoutException e) {
            throw failure("did not exit");
        }
        return child.process().exitValue();
    }

    @Override
    public void close() {
        kill();
    }

    private AssertionError failure(String what) {
        return new AssertionError("The child JVM " + what + ". Its output:\n" + String.join("\n", lines));
    }
}
