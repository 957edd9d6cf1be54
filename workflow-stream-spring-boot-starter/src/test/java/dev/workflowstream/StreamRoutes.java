package dev.workflowstream;

import dev.workflowstream.web.AiSdkStream;
import dev.workflowstream.web.SseStream;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.http.ProblemDetail;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Mono;

/** The ways in which a controller can return a stream, the same for Spring MVC and WebFlux. */
@RestController
class StreamRoutes {

    @GetMapping({"/sse", "/logged"})
    SseStream sse(@RequestParam String stream) {
        return SseStream.of(stream);
    }

    @GetMapping("/run")
    SseStream run(@RequestParam String stream) {
        return SseStream.ofRun(stream);
    }

    @GetMapping("/entity")
    ResponseEntity<SseStream> entity(@RequestParam String stream) {
        return stream.equals("secret")
                ? ResponseEntity.status(403).build()
                : ResponseEntity.ok()
                        .header("X-Own", "yes")
                        .body(SseStream.of(stream).from(-1).withFailureReason());
    }

    @GetMapping("/created")
    ResponseEntity<AiSdkStream> created(@RequestParam String stream) {
        return ResponseEntity.status(201)
                .header("Cache-Control", "private, max-age=5")
                .body(AiSdkStream.of(stream));
    }

    @GetMapping("/declared")
    ResponseEntity<SseStream> declared(@RequestParam String stream) {
        return ResponseEntity.ok().contentType(MediaType.TEXT_EVENT_STREAM).body(SseStream.of(stream));
    }

    @GetMapping("/optional")
    Optional<SseStream> optional(@RequestParam String stream) {
        return Optional.of(stream).filter(name -> !name.endsWith("/none")).map(SseStream::of);
    }

    @GetMapping("/future")
    CompletableFuture<ResponseEntity<Optional<SseStream>>> future(@RequestParam String stream) {
        return CompletableFuture.completedFuture(
                stream.endsWith("/taken")
                        ? ResponseEntity.of(ProblemDetail.forStatusAndDetail(HttpStatus.CONFLICT, "It is taken."))
                                .build()
                        : ResponseEntity.ok(optional(stream)));
    }

    @GetMapping("/later")
    Mono<SseStream> later(@RequestParam String stream) {
        return Mono.justOrEmpty(optional(stream));
    }

    @GetMapping("/later-body")
    ResponseEntity<Mono<SseStream>> laterBody(@RequestParam String stream) {
        return ResponseEntity.ok(later(stream));
    }

    @GetMapping("/untyped")
    Mono<Object> untyped(@RequestParam String stream) {
        return Mono.just(stream.endsWith("/taken") ? List.of("It is taken.") : SseStream.of(stream));
    }

    @GetMapping("/untyped-entity")
    Mono<ResponseEntity<?>> untypedEntity(@RequestParam String stream) {
        return untyped(stream).map(ResponseEntity.ok().header("X-Own", "yes")::body);
    }

    @GetMapping("/chat")
    AiSdkStream chat(@RequestParam String stream) {
        return AiSdkStream.of(stream);
    }

    @GetMapping("/resume")
    AiSdkStream resume(@RequestParam String stream) {
        return AiSdkStream.resume(stream);
    }
}
