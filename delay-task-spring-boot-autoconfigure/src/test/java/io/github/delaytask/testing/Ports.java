package io.github.delaytask.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;

/**
 * Hands out loopback ports that stay free while their server is down. They lie below the range that the system gives
 * to outgoing connections, and a lock on one byte of a shared file keeps other test JVMs off each until this one ends.
 */
public final class Ports {

    private static final int CLUSTER_BUS_OFFSET = 10_000;
    private static final List<FileLock> RESERVED = new ArrayList<>();
    private static final FileChannel LOCKS = openLocks();
    private static int next = 12_000;

    private Ports() {}

    /** Returns a port on which nothing listens, and whose cluster bus port is free too. */
    public static synchronized int reserve() {
        try {
            while (next < 22_000) {
                int port = next++;
                FileLock lock = LOCKS.tryLock(port, 1, false);
                if (lock != null && isFree(port) && isFree(port + CLUSTER_BUS_OFFSET)) {
                    RESERVED.add(lock);
                    return port;
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        throw new IllegalStateException("No free port is left");
    }

    private static boolean isFree(int port) {
        try (var socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    private static FileChannel openLocks() {
        Path file =
                Path.of(System.getProperty("java.io.tmpdir"), "delay-task-ports-" + System.getProperty("user.name"));
        try {
            return FileChannel.open(file, StandardOpenOption.CREATE, StandardOpenOption.WRITE);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
