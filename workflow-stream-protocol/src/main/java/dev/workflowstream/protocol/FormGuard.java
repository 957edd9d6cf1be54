package dev.workflowstream.protocol;

import dev.workflowstream.spi.web.ServletResponses;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import org.springframework.http.HttpHeaders;
import org.springframework.web.filter.OncePerRequestFilter;

/** Refuses a form before Spring's filters buffer it, whatever its size, and take it apart. */
final class FormGuard extends OncePerRequestFilter {

    /** Ahead of Boot's filters that read forms. */
    static final int ORDER = -10_001;

    @Override
    protected void doFilterInternal(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
            throws IOException, ServletException {
        boolean hasBody =
                request.getContentLengthLong() > 0 || request.getHeader(HttpHeaders.TRANSFER_ENCODING) != null;
        if (hasBody && WriteHeaders.isForm(request.getContentType())) {
            ServletResponses.answer(WriteHeaders.formRefusal().reply(), response);
        } else {
            chain.doFilter(request, response);
        }
    }
}
