package io.github.delaytask.sample;

import java.time.Clock;
import java.time.ZoneId;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;

/** Starts the sample. */
@SpringBootApplication
public class SampleApplication {

    public static void main(String[] args) {
        var application = new SpringApplication(SampleApplication.class);
        application.addInitializers(new OwnRedis());
        application.run(args);
    }

    /** Code that reads the time from this bean follows a test that moves it. */
    @Bean
    Clock clock() {
        return Clock.system(ZoneId.systemDefault());
    }
}
