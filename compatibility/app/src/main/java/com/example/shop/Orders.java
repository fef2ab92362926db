package com.example.shop;

import io.github.delaytask.DelayListener;
import io.github.delaytask.DelayTask;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.TaskRequest;
import java.time.Duration;
import java.time.LocalDate;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.stereotype.Service;

/** Closes the orders that are not paid in time. The first attempt at each fails. */
@Service
public class Orders {

    private final DelayTaskQueue<Timeout> timeouts;
    final Queue<Long> closed = new ConcurrentLinkedQueue<>();
    volatile String listenerThread = "";

    public record Timeout(long order, LocalDate placed) {}

    Orders(DelayTaskQueue<Timeout> timeouts) {
        this.timeouts = timeouts;
    }

    void place(long order, Duration toPay) {
        timeouts.schedule(TaskRequest.of(new Timeout(order, LocalDate.now()))
                .id("order-" + order)
                .in(toPay));
    }

    boolean pay(long order) {
        return timeouts.cancel("order-" + order);
    }

    @DelayListener("order-timeout")
    void close(DelayTask<Timeout> task) {
        if (task.attempt() == 1) {
            throw new IllegalStateException("The warehouse is busy");
        }
        listenerThread = Thread.currentThread().getClass().getSimpleName();
        closed.add(task.payload().order());
    }
}
