package io.github.delaytask.autoconfigure;

import io.github.delaytask.DelayCron;
import io.github.delaytask.DelayListener;
import io.github.delaytask.DelayTaskQueue;
import java.time.Duration;
import java.util.List;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;

/** A top-level class, as AOT processing needs, with payload types that are not public. */
@ImportAutoConfiguration({RedissonAutoConfiguration.class, DelayTaskAutoConfiguration.class})
public class AotApplication {

    record Order(Customer customer) {}

    record Customer(String name) {}

    record Mail(String to) {}

    public static void main(String[] args) {
        SpringApplication.run(AotApplication.class, args);
    }

    @Bean
    ApplicationRunner producer(DelayTaskQueue<Order> orders, @Qualifier("邮件") DelayTaskQueue<List<Mail>> mails) {
        return args -> {
            mails.schedule(List.of(new Mail("a")), Duration.ZERO);
            orders.schedule(new Order(new Customer("b")), Duration.ZERO);
        };
    }

    @DelayListener("orders")
    void on(Order order) {
        System.out.println("received " + order);
    }

    @DelayCron(value = "* * * * * *", name = "tick")
    void tick() {
        System.out.println("ticked");
    }
}
