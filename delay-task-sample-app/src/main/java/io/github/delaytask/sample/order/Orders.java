package io.github.delaytask.sample.order;

import io.github.delaytask.DelayListener;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.TaskRequest;
import io.github.delaytask.sample.message.Messages;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.UUID;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.http.HttpStatus;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

/** An order is confirmed by a text message after a minute, and closed after 30 unless it has been paid. */
@RestController
@RequestMapping("/orders")
class Orders {

    record Order(String id, String customer, String item, String status) {}

    record Confirmation(String orderId) {}

    record Timeout(String orderId) {}

    private final JdbcClient db;
    private final Messages messages;
    private final DelayTaskQueue<Confirmation> confirmations;
    private final DelayTaskQueue<Timeout> timeouts;
    private final Duration confirmAfter;
    private final Duration closeAfter;

    Orders(
            JdbcClient db,
            Messages messages,
            DelayTaskQueue<Confirmation> confirmations,
            DelayTaskQueue<Timeout> timeouts,
            @Value("${sample.order.confirm-after}") @DurationUnit(ChronoUnit.SECONDS) Duration confirmAfter,
            @Value("${sample.order.close-after}") @DurationUnit(ChronoUnit.SECONDS) Duration closeAfter) {
        this.db = db;
        this.messages = messages;
        this.confirmations = confirmations;
        this.timeouts = timeouts;
        this.confirmAfter = confirmAfter;
        this.closeAfter = closeAfter;
    }

    @PostMapping
    @Transactional
    Order place(@RequestParam String user, @RequestParam String item) {
        String id = UUID.randomUUID().toString();
        db.sql("insert into orders values (?, ?, ?, 'OPEN')")
                .params(id, user, item)
                .update();
        confirmations.schedule(TaskRequest.of(new Confirmation(id)).id(id).in(confirmAfter));
        timeouts.schedule(TaskRequest.of(new Timeout(id)).id(id).in(closeAfter));
        if (db.sql("update stock set units = units - 1 where item = ? and units > 0")
                        .param(item)
                        .update()
                == 0) {
            // The rollback takes both tasks with it.
            throw new ResponseStatusException(HttpStatus.CONFLICT, "'" + item + "' is not in stock");
        }
        return get(id);
    }

    @PostMapping("/{id}/payment")
    @Transactional
    Order pay(@PathVariable String id) {
        if (leaveOpen(id, "PAID")) {
            timeouts.cancel(id);
        }
        Order order = get(id);
        if (!order.status().equals("PAID")) {
            throw new ResponseStatusException(HttpStatus.CONFLICT, "The order was closed before it was paid");
        }
        return order;
    }

    @GetMapping("/{id}")
    Order get(@PathVariable String id) {
        return find(id).orElseThrow(() -> new ResponseStatusException(HttpStatus.NOT_FOUND, "There is no such order"));
    }

    /** Its queue has a rate limit in application.yml, which counts across all instances. */
    @DelayListener("order-confirmation")
    void confirm(Confirmation task) {
        find(task.orderId())
                .ifPresent(order -> messages.send(
                        "order:" + order.id(), order.customer(), "Thank you for ordering: " + order.item()));
    }

    @DelayListener("order-timeout")
    @Transactional
    void close(Timeout task) {
        if (leaveOpen(task.orderId(), "CLOSED")) {
            db.sql("update stock set units = units + 1 where item = ?")
                    .param(get(task.orderId()).item())
                    .update();
        }
    }

    /** The row decides a race between paying and closing, and makes a second run of either harmless. */
    private boolean leaveOpen(String id, String status) {
        return db.sql("update orders set status = ? where id = ? and status = 'OPEN'")
                        .params(status, id)
                        .update()
                == 1;
    }

    private Optional<Order> find(String id) {
        return db.sql("select * from orders where id = ?")
                .param(id)
                .query(Order.class)
                .optional();
    }
}
