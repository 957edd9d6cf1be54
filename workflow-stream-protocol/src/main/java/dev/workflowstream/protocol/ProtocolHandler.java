package dev.workflowstream.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.workflowstream.StreamException;
import dev.workflowstream.UnknownOutcomeException;
import dev.workflowstream.spi.InputRules;
import dev.workflowstream.spi.web.Plan;
import dev.workflowstream.spi.web.Reply;
import dev.workflowstream.spi.web.ReservedNames;
import dev.workflowstream.spi.web.ServletResponses;
import dev.workflowstream.web.DurableStreamsAuthorizer;
import dev.workflowstream.web.DurableStreamsAuthorizer.Operation;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.web.HttpRequestHandler;
import org.springframework.web.cors.CorsConfiguration;
import org.springframework.web.cors.CorsConfigurationSource;
import org.springframework.web.util.ServletRequestPathUtils;
import org.springframework.web.util.UriUtils;

/** The door of the protocol: it finds the stream's name, asks the authorizer, and only then lets a request in. */
final class ProtocolHandler implements HttpRequestHandler, CorsConfigurationSource {

    private static final Log log = LogFactory.getLog(ProtocolHandler.class);

    private static final Map<String, Operation> OPERATIONS = Map.of(
            "GET", Operation.READ,
            "HEAD", Operation.READ,
            "PUT", Operation.CREATE,
            "POST", Operation.APPEND,
            "DELETE", Operation.DELETE);

    /** Anyone who may write chooses a stream's media type, so a browser must never show or embed a response. */
    private static final Map<String, String> INERT = Map.of(
            "X-Content-Type-Options", "nosniff",
            "Content-Security-Policy", "default-src 'none'; sandbox",
            "Content-Disposition", "attachment",
            "Cross-Origin-Resource-Policy", "same-origin");

    private final String prefix;
    private final CorsConfiguration cors = new CorsConfiguration();
    private final ReservedNames reserved;
    private final DurableStreamsAuthorizer authorizer;
    private final ReadRequests reads;
    private final WriteRequests writes;
    private final ServletResponses responses;

    ProtocolHandler(
            String path,
            List<String> allowedOrigins,
            ReservedNames reserved,
            DurableStreamsAuthorizer authorizer,
            ReadRequests reads,
            WriteRequests writes,
            ServletResponses responses) {
        this.prefix = path + "/";
        this.reserved = reserved;
        this.authorizer = authorizer;
        this.reads = reads;
        this.writes = writes;
        this.responses = responses;
        cors.setAllowedOrigins(allowedOrigins);
        cors.setAllowedMethods(OPERATIONS.keySet().stream().sorted().toList());
        cors.addAllowedHeader(CorsConfiguration.ALL);
        cors.addExposedHeader(CorsConfiguration.ALL);
        cors.setMaxAge(Duration.ofMinutes(30));
    }

    /** Never null, so that Spring refuses other origins. A text/plain POST needs no preflight, and carries cookies. */
    @Override
    public CorsConfiguration getCorsConfiguration(HttpServletRequest request) {
        return cors;
    }

    @Override
    public void handleRequest(HttpServletRequest request, HttpServletResponse response) throws IOException {
        INERT.forEach(response::setHeader);
        Plan plan = plan(request);
        if (plan instanceof Reply reply) {
            ServletResponses.answer(reply, response);
        } else {
            responses.deliver(CompletableFuture.completedFuture(plan), request, response);
        }
    }

    private Plan plan(HttpServletRequest request) throws IOException {
        Operation operation = OPERATIONS.get(request.getMethod());
        if (operation == null) {
            Reply reply = Reply.empty(
                    request.getMethod().equals("OPTIONS") ? HttpStatus.NO_CONTENT : HttpStatus.METHOD_NOT_ALLOWED);
            reply.headers().set(HttpHeaders.ALLOW, "DELETE, GET, HEAD, OPTIONS, POST, PUT");
            return reply;
        }
        try {
            String stream = streamOf(request);
            if (reserved.includes(stream)) {
                return ReservedNames.refusal();
            }
            return authorizer.allows(request, stream, operation)
                    ? perform(operation, stream, request)
                    : Reply.problem(HttpStatus.FORBIDDEN, operation + " is not allowed on this stream.");
        } catch (Refusal e) {
            return e.reply();
        } catch (UnknownOutcomeException e) {
            log.warn("A write over the Durable Streams protocol got no answer", e);
            return Reply.problem(
                    HttpStatus.GATEWAY_TIMEOUT,
                    "The write may or may not be stored. An append with Producer headers is safe to repeat.");
        } catch (StreamException e) {
            return Reply.problem(e);
        }
    }

    private Plan perform(Operation operation, String stream, HttpServletRequest request) throws IOException {
        return switch (operation) {
            case READ ->
                request.getMethod().equals("HEAD") ? reads.describe(stream) : reads.read(stream, ReadQuery.of(request));
            case CREATE -> writes.create(stream, request);
            case APPEND -> writes.append(stream, request);
            case DELETE -> writes.delete(stream);
        };
    }

    /** Decodes once and normalizes nothing. A path that a proxy or a filter might read as another name is refused. */
    private String streamOf(HttpServletRequest request) {
        String path = ServletRequestPathUtils.getParsedRequestPath(request)
                .pathWithinApplication()
                .value();
        Refusal.unless(path.startsWith(prefix), "A stream's URL is " + prefix + " and then its name.");
        Refusal.unless(
                !path.contains(";") && !path.contains("%2F") && !path.contains("%2f"),
                "In a stream's URL, write ';' as %3B, and '/' as it is.");
        String stream = InputRules.streamName(UriUtils.decode(path.substring(prefix.length()), UTF_8));
        Refusal.unless(!(stream + "/").startsWith("__ds/"), "This server does not support subscriptions.");
        return stream;
    }
}
