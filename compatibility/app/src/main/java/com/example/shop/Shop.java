package com.example.shop;

import io.github.delaytask.DistributedCounters;
import io.github.delaytask.DistributedLocks;
import java.time.Duration;
import java.time.LocalDate;
import org.redisson.api.RedissonClient;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ApplicationContext;
import org.springframework.util.Assert;

/** Starts some work and returns, so that only the library can keep an application without a web server alive. */
@SpringBootApplication
public class Shop {

    public static void main(String[] args) {
        ApplicationContext context = SpringApplication.run(Shop.class, args);

        Orders orders = context.getBean(Orders.class);
        orders.place(1, Duration.ofSeconds(1));
        orders.place(2, Duration.ofHours(1));
        Assert.state(orders.pay(2), "The timeout was not cancelled");
        // Where an RDelayedQueue leaves an entry that is due.
        context.getBean(RedissonClient.class).getQueue("oldTimeouts").add(new Orders.Timeout(3, LocalDate.now()));

        DistributedCounters counters = context.getBean(DistributedCounters.class);
        counters.init("stock", 10, Duration.ofHours(1));
        context.getBean(DistributedLocks.class).tryRun("stock", () -> counters.tryTake("stock", 1));
    }
}
