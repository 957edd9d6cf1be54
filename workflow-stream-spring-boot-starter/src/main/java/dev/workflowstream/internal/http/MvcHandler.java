package dev.workflowstream.internal.http;

import static java.util.Objects.requireNonNull;

import dev.workflowstream.web.StreamResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpEntity;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.AsyncHandlerMethodReturnValueHandler;
import org.springframework.web.method.support.ModelAndViewContainer;

/** Serves what a Spring MVC controller returns. It says that it is async to be asked before {@code @ResponseBody}. */
public final class MvcHandler implements AsyncHandlerMethodReturnValueHandler {

    private final Deliveries deliveries;

    public MvcHandler(Deliveries deliveries) {
        this.deliveries = deliveries;
    }

    @Override
    public boolean isAsyncReturnValue(@Nullable Object value, MethodParameter type) {
        return Returned.of(value) != null;
    }

    @Override
    public boolean supportsReturnType(MethodParameter type) {
        // The type is the value's own class, and any other entity has been taken by a built-in handler.
        return StreamResponse.class.isAssignableFrom(type.getParameterType())
                || HttpEntity.class.isAssignableFrom(type.getParameterType());
    }

    @Override
    public void handleReturnValue(
            @Nullable Object value, MethodParameter type, ModelAndViewContainer container, NativeWebRequest web)
            throws IOException {
        container.setRequestHandled(true);
        Returned returned = requireNonNull(Returned.of(value));
        HttpServletRequest request = requireNonNull(web.getNativeRequest(HttpServletRequest.class));
        HttpServletResponse response = requireNonNull(web.getNativeResponse(HttpServletResponse.class));
        returned.headers().forEach((name, values) -> values.forEach(each -> response.addHeader(name, each)));
        ServletTransport.deliver(
                deliveries,
                deliveries.plan(
                        returned.response(), request.getHeader("Last-Event-ID"), request.getParameter("startIndex")),
                request,
                response);
    }
}
