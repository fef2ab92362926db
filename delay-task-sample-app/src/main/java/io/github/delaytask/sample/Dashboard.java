package io.github.delaytask.sample;

import jakarta.servlet.Filter;
import jakarta.servlet.http.HttpServletResponse;
import java.util.Locale;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.boot.web.servlet.FilterRegistration;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;

/** Says where the dashboard is, and keeps it to this machine, since the sample has no login. */
@Configuration(proxyBeanMethods = false)
class Dashboard {

    private static final Logger log = LoggerFactory.getLogger(Dashboard.class);
    private static final Set<String> LOCAL = Set.of("127.0.0.1", "localhost", "[::1]");

    @EventListener
    void announce(ApplicationReadyEvent event) {
        log.info(
                "{}",
                event.getApplicationContext()
                        .getEnvironment()
                        .resolvePlaceholders(
                                "Dashboard: http://127.0.0.1:${local.server.port}${server.servlet.context-path:}/actuator/delaytasks/ui"));
    }

    /** A site that points its own name at 127.0.0.1 reaches loopback through the browser, but under that name. */
    @Bean
    @FilterRegistration(urlPatterns = "/actuator/*")
    Filter localNamesOnly() {
        return (request, response, chain) -> {
            if (LOCAL.contains(request.getServerName().toLowerCase(Locale.ROOT))) {
                chain.doFilter(request, response);
            } else {
                ((HttpServletResponse) response).setStatus(HttpServletResponse.SC_FORBIDDEN);
                response.getWriter().println("The sample has no login, so open it as 127.0.0.1 or localhost.");
            }
        };
    }
}
