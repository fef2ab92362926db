package io.github.delaytask.sample.water;

import io.github.delaytask.DelayListener;
import io.github.delaytask.DelayTask;
import io.github.delaytask.DelayTaskQueue;
import io.github.delaytask.ScheduleResult;
import io.github.delaytask.TaskRequest;
import io.github.delaytask.sample.message.Messages;
import java.time.Duration;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.UUID;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.convert.DurationUnit;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.PutMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** Needs no table: the tasks in Redis are all the state there is. */
@RestController
@RequestMapping("/water/{user}")
class WaterReminders {

    record Member(String user) {}

    /** The id tells one drink's reminder from the next. A one-off's {@code dueAt} cannot, since a retry moves it. */
    record Drink(String user, UUID id) {}

    private final Messages messages;
    private final DelayTaskQueue<Member> daily;
    private final DelayTaskQueue<Drink> drinks;
    private final String cron;
    private final Duration interval;

    WaterReminders(
            Messages messages,
            DelayTaskQueue<Member> daily,
            DelayTaskQueue<Drink> drinks,
            @Value("${sample.water.cron}") String cron,
            @Value("${sample.water.interval}") @DurationUnit(ChronoUnit.SECONDS) Duration interval) {
        this.messages = messages;
        this.daily = daily;
        this.drinks = drinks;
        this.cron = cron;
        this.interval = interval;
    }

    /** Joining again keeps the next reminder, unless the zone has changed. */
    @PutMapping
    ScheduleResult join(@PathVariable String user, @RequestParam ZoneId zone) {
        return daily.schedule(TaskRequest.of(new Member(user)).id(user).cron(cron, zone));
    }

    /** The id is the user's, so this replaces the reminder of the drink before. */
    @PostMapping("/drinks")
    ScheduleResult drink(@PathVariable String user) {
        return drinks.schedule(
                TaskRequest.of(new Drink(user, UUID.randomUUID())).id(user).in(interval));
    }

    @DeleteMapping
    @ResponseStatus(HttpStatus.NO_CONTENT)
    void leave(@PathVariable String user) {
        daily.cancel(user);
        drinks.cancel(user);
    }

    @DelayListener("water-daily")
    void remindDaily(DelayTask<Member> tick) {
        String user = tick.payload().user();
        messages.send("water:" + tick.dueAt() + ":" + user, user, "Start the day with a glass of water");
    }

    @DelayListener("water-drink")
    void remindAfter(Drink drink) {
        messages.send("drink:" + drink.id(), drink.user(), "Time for another glass");
    }
}
