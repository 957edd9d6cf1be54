package dev.workflowstream.internal.http;

import dev.workflowstream.spi.web.Reply;
import dev.workflowstream.spi.web.ServletResponses;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.logging.LogFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.util.Assert;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.util.ContentCachingResponseWrapper;

/**
 * A servlet response without the wrappers that would take its body for themselves: a stream has no end at which their
 * filters could pass it on. Wrappers that only add headers stay. One thread at a time.
 *
 * @param strangers the wrappers that were left out and whose filters may yet write to the response
 */
record DirectResponse(HttpServletResponse response, List<String> strangers) {

    static DirectResponse of(HttpServletResponse wrapped) throws IOException {
        List<String> strangers = new ArrayList<>();
        return new DirectResponse(unwrap(wrapped, strangers), List.copyOf(strangers));
    }

    private static HttpServletResponse unwrap(HttpServletResponse response, List<String> strangers) throws IOException {
        if (!(response instanceof HttpServletResponseWrapper wrapper)) {
            return response;
        }
        HttpServletResponse inner = unwrap((HttpServletResponse) wrapper.getResponse(), strangers);
        if (wrapper instanceof ContentCachingResponseWrapper) {
            return inner; // With nothing cached, copying its body leaves the response alone.
        }
        if (hasOwnOutput(wrapper)) {
            strangers.add(wrapper.getClass().getName());
            return inner;
        }
        wrapper.setResponse(inner);
        return wrapper;
    }

    /** The other outputs in Spring's projects watch the body and pass it on. */
    @SuppressWarnings("ReferenceEquality")
    private static boolean hasOwnOutput(HttpServletResponseWrapper wrapper) throws IOException {
        Method output = ReflectionUtils.findMethod(wrapper.getClass(), "getOutputStream");
        return output != null
                && !output.getDeclaringClass().getName().startsWith("org.springframework.")
                && output.getDeclaringClass() != ServletResponseWrapper.class
                && wrapper.getOutputStream() != wrapper.getResponse().getOutputStream();
    }

    /**
     * Call before going back through the filters with the head unsent. A filter that then sends its wrapper's empty
     * buffer as the whole response sends this error, and not an empty 200.
     */
    void guard() throws IOException {
        if (!strangers.isEmpty()) {
            clear();
            ServletResponses.answer(Reply.problem(HttpStatus.INTERNAL_SERVER_ERROR, explanation()), response);
        }
    }

    /** Such a filter may have set a length that would cut the error's message off. The container may replace it too. */
    void failedInFilters() {
        if (!strangers.isEmpty()) {
            LogFactory.getLog(DirectResponse.class).error(explanation());
            response.setContentLengthLong(-1);
        }
    }

    void setHead(Reply reply) {
        if (!strangers.isEmpty()) {
            Assert.state(!response.isCommitted(), this::explanation);
            clear();
        }
        ServletResponses.setHead(reply, response);
    }

    private void clear() {
        response.resetBuffer();
        response.setContentType(null);
        response.setContentLengthLong(-1);
        response.setHeader(HttpHeaders.CONTENT_ENCODING, null);
    }

    private String explanation() {
        return "A servlet filter wrapped the response in " + String.join(" and ", strangers)
                + ", and ended it before the stream could begin. Have the filter skip this route, or leave the response"
                + " alone if request.isAsyncStarted().";
    }
}
