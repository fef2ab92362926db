package io.github.delaytask.actuate;

import java.util.Set;
import org.springframework.boot.actuate.endpoint.Show;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * Who sees the tasks' data, in the terms of Boot's own env endpoint.
 *
 * @param showValues When to show payloads, headers and error text.
 * @param roles Roles that count as authorized to see them. When empty, every authenticated user does.
 */
@ConfigurationProperties("management.endpoint.delaytasks")
public record DelayTasksEndpointProperties(
        @DefaultValue("never") Show showValues,
        @DefaultValue Set<String> roles) {}
