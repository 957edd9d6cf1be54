package dev.workflowstream.internal.http;

import dev.workflowstream.spi.web.ServletResponses;
import dev.workflowstream.web.StreamResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpInputMessage;
import org.springframework.http.HttpMethod;
import org.springframework.http.HttpOutputMessage;
import org.springframework.http.HttpStatusCode;
import org.springframework.http.MediaType;
import org.springframework.http.converter.HttpMessageConverter;
import org.springframework.http.converter.HttpMessageNotReadableException;
import org.springframework.http.server.ServletServerHttpResponse;
import org.springframework.web.context.request.RequestContextHolder;
import org.springframework.web.context.request.ServletRequestAttributes;

/** Serves a stream on Spring MVC. As a message converter it gets the bodies of router functions. */
public final class MvcConverter implements HttpMessageConverter<StreamResponse> {

    private final DeliveryRegistry deliveries;
    private final ServletResponses responses;

    public MvcConverter(DeliveryRegistry deliveries, ServletResponses responses) {
        this.deliveries = deliveries;
        this.responses = responses;
    }

    /** Keeps the status and the headers that the response has. */
    void serve(StreamResponse stream, HttpServletRequest request, HttpServletResponse response) throws IOException {
        AskedPosition asked = AskedPosition.of(request::getHeader, request::getParameter);
        ChosenHead head = ChosenHead.of(
                HttpStatusCode.valueOf(response.getStatus()), response.getContentType(), response::getHeaders);
        responses.deliver(
                deliveries.plan(stream, asked, head, HttpMethod.HEAD.matches(request.getMethod())), request, response);
    }

    @Override
    public boolean canWrite(Class<?> type, @Nullable MediaType mediaType) {
        return StreamResponse.class.isAssignableFrom(type);
    }

    @Override
    public void write(StreamResponse stream, @Nullable MediaType mediaType, HttpOutputMessage message)
            throws IOException {
        if (!(RequestContextHolder.getRequestAttributes() instanceof ServletRequestAttributes current)
                || current.getRequest().isAsyncStarted()) {
            throw new IllegalStateException(
                    "A stream must be the whole body. For one that comes later, use ServerResponse.async().");
        }
        serve(stream, current.getRequest(), ((ServletServerHttpResponse) message).getServletResponse());
    }

    @Override
    public List<MediaType> getSupportedMediaTypes() {
        return List.of(MediaType.TEXT_EVENT_STREAM);
    }

    @Override
    public boolean canRead(Class<?> type, @Nullable MediaType mediaType) {
        return false;
    }

    @Override
    public StreamResponse read(Class<? extends StreamResponse> type, HttpInputMessage message) {
        throw new HttpMessageNotReadableException("A stream is only ever a response", message);
    }
}
