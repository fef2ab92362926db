package io.github.delaytask.actuate;

import java.util.Map;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Finds Spring Security's CSRF token for the current request, which Actuator does not hand to an endpoint. */
public interface CsrfTokens {

    CsrfTokens NONE = Map::of;

    /** Returns a response body with the header that a write must carry, or with none. */
    Object header();

    /** Reads the token from the request that is bound to the thread. */
    final class Servlet implements CsrfTokens {

        @Override
        public Object header() {
            RequestAttributes request = RequestContextHolder.getRequestAttributes();
            String name = org.springframework.security.web.csrf.CsrfToken.class.getName();
            return request != null
                            && request.getAttribute(name, RequestAttributes.SCOPE_REQUEST)
                                    instanceof org.springframework.security.web.csrf.CsrfToken token
                    ? Map.of(token.getHeaderName(), token.getToken())
                    : Map.of();
        }
    }

    /** Reads the token while the body is written, from the exchange that Spring Security puts in Reactor's context. */
    final class Reactive implements CsrfTokens {

        @Override
        public Object header() {
            String name = org.springframework.security.web.server.csrf.CsrfToken.class.getName();
            return Mono.deferContextual(
                            context -> Mono.justOrEmpty(context.<ServerWebExchange>getOrEmpty(ServerWebExchange.class)))
                    .flatMap(exchange -> exchange.getAttributeOrDefault(
                            name, Mono.<org.springframework.security.web.server.csrf.CsrfToken>empty()))
                    .map(token -> Map.of(token.getHeaderName(), token.getToken()))
                    .defaultIfEmpty(Map.of());
        }
    }
}
