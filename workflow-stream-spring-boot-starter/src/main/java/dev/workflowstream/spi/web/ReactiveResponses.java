package dev.workflowstream.spi.web;

import org.springframework.web.server.ServerWebExchange;
import reactor.core.publisher.Mono;

/** Delivers streams on WebFlux. The starter has this bean in every WebFlux app. */
public interface ReactiveResponses {

    /** Answers a request by a plan. The caller must leave the response alone. */
    Mono<Void> deliver(Plan plan, ServerWebExchange exchange);
}
