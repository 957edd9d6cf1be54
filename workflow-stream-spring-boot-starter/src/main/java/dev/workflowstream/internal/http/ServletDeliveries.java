package dev.workflowstream.internal.http;

import dev.workflowstream.web.spi.Plan;
import dev.workflowstream.web.spi.ServletResponses;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;

/** Starts each delivery on a servlet container. */
public final class ServletDeliveries implements ServletResponses {

    private final Deliveries deliveries;

    public ServletDeliveries(Deliveries deliveries) {
        this.deliveries = deliveries;
    }

    @Override
    public void deliver(CompletableFuture<Plan> plan, HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        ServletTransport.deliver(deliveries, plan, request, response);
    }
}
