package io.github.delaytask.testing;

import static io.github.delaytask.testing.Patience.awaiting;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.FileSystemUtils;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisAccessControlException;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.util.SafeEncoder;
import redis.embedded.core.ExecutableProvider;

/**
 * A real Redis server on a loopback port, in a directory of its own. The executable is the system property
 * {@code redis.server}, else {@code redis-server} on the PATH, else the one that embedded-redis bundles.
 */
public final class RedisProcess implements AutoCloseable {

    static final String HOST = "127.0.0.1";
    static final String EXECUTABLE_PROPERTY = "redis.server";
    private static final String EXECUTABLE = findExecutable();

    private final int port = Ports.reserve();
    private final List<String> extraArgs;
    private final Path directory;
    private volatile OwnedProcess server;

    private RedisProcess(List<String> extraArgs) throws IOException {
        this.extraArgs = extraArgs;
        directory = Files.createTempDirectory("delay-task-redis");
        String settings = extraArgs.contains("--sentinel")
                ? ""
                : "save \"\"\nrepl-diskless-sync-delay 0\nrepl-ping-replica-period 1\n";
        Files.writeString(directory.resolve("redis.conf"), "bind " + HOST + "\nport " + port + "\n" + settings);
        server = launch();
    }

    /** Starts a server that saves nothing unless told to, as by {@code start("--appendonly", "yes")}. */
    public static RedisProcess start(String... extraArgs) {
        try {
            return new RedisProcess(List.of(extraArgs));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public int port() {
        return port;
    }

    /** Returns {@code redis://127.0.0.1:port}. */
    public String address() {
        return "redis://" + HOST + ":" + port;
    }

    /** Returns the directory that holds the server's data and its {@code redis.log}. */
    public Path directory() {
        return directory;
    }

    /** Returns whether the process exists, frozen or not. */
    public boolean isAlive() {
        return server.process().isAlive();
    }

    /** Sends SIGKILL, and waits until the process has gone. */
    public void kill() {
        server.kill();
    }

    /** Kills the server if it runs, and starts it again on the same port and directory. */
    public void restart() {
        kill();
        server = launch();
    }

    /** Stops the process with its connections open. */
    public void freeze() {
        server.signal("STOP");
    }

    public void thaw() {
        server.signal("CONT");
    }

    /**
     * Runs a command on a new connection, with the password of {@code --requirepass} if there is one. The reply is a
     * String, a Long, a List of these or null; an error reply is thrown as a {@link JedisException}.
     */
    public @Nullable Object command(String... args) {
        try (var jedis = new Jedis(HOST, port, 30_000)) {
            int password = extraArgs.indexOf("--requirepass");
            if (password >= 0) {
                jedis.auth(extraArgs.get(password + 1));
            }
            return SafeEncoder.encodeObject(jedis.sendCommand(
                    () -> args[0].getBytes(StandardCharsets.UTF_8), Arrays.copyOfRange(args, 1, args.length)));
        }
    }

    /** Runs a command, and returns its reply as text. */
    public String text(String... args) {
        return String.valueOf(command(args));
    }

    @Override
    public void close() {
        kill();
        FileSystemUtils.deleteRecursively(directory.toFile());
    }

    @Override
    public String toString() {
        return address();
    }

    private OwnedProcess launch() {
        var command = new ArrayList<>(
                List.of(EXECUTABLE, directory.resolve("redis.conf").toString()));
        command.addAll(extraArgs);
        Path log = directory.resolve("redis.log");
        var started = new OwnedProcess(new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile())));
        awaiting(this + " answers").until(() -> {
            if (!started.process().isAlive()) {
                throw new IllegalStateException(command + " exited:\n" + Files.readString(log));
            }
            return answers();
        });
        return started;
    }

    private boolean answers() {
        try {
            return text("PING").equals("PONG");
        } catch (JedisAccessControlException refusedButUp) {
            return true;
        } catch (JedisException notYet) {
            return false;
        }
    }

    private static String findExecutable() {
        String chosen = System.getProperty(EXECUTABLE_PROPERTY, "");
        if (!chosen.isEmpty()) {
            return chosen;
        }
        return Stream.of(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> new File(folder, "redis-server"))
                .filter(File::canExecute)
                .findFirst()
                .orElseGet(RedisProcess::bundledExecutable)
                .getAbsolutePath();
    }

    private static File bundledExecutable() {
        try {
            return ExecutableProvider.newJarResourceProvider().get();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
