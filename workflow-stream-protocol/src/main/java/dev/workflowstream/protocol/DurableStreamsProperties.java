package dev.workflowstream.protocol;

import java.time.Duration;
import java.util.List;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/** The properties of the Durable Streams endpoint. */
@ConfigurationProperties("workflow.stream.durable-streams")
public class DurableStreamsProperties {

    /** Whether to serve the Durable Streams protocol. It needs Spring MVC and a DurableStreamsAuthorizer bean. */
    private boolean enabled;

    /** Path under which streams are served. The rest of a URL's path is the stream's name. */
    private String path = "/v1/stream";

    /** Largest body of a PUT or POST. Each request in progress may hold a few times this much memory. */
    private DataSize maxBodySize = DataSize.ofMegabytes(4);

    /** How long a long-poll waits for a chunk before it answers 204. */
    private Duration longPollTimeout = Duration.ofSeconds(20);

    /** How long an SSE response lasts. The client then reconnects, is authorized again and renews the idle TTL. */
    private Duration sseDuration = Duration.ofSeconds(60);

    /**
     * Other origins whose pages may use the protocol, without cookies, or "*" for all. Requests from the rest get 403.
     */
    private List<String> allowedOrigins = List.of();

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    public String getPath() {
        return path;
    }

    public void setPath(String path) {
        this.path = path;
    }

    public DataSize getMaxBodySize() {
        return maxBodySize;
    }

    public void setMaxBodySize(DataSize maxBodySize) {
        this.maxBodySize = maxBodySize;
    }

    public Duration getLongPollTimeout() {
        return longPollTimeout;
    }

    public void setLongPollTimeout(Duration longPollTimeout) {
        this.longPollTimeout = longPollTimeout;
    }

    public Duration getSseDuration() {
        return sseDuration;
    }

    public void setSseDuration(Duration sseDuration) {
        this.sseDuration = sseDuration;
    }

    public List<String> getAllowedOrigins() {
        return allowedOrigins;
    }

    public void setAllowedOrigins(List<String> allowedOrigins) {
        this.allowedOrigins = allowedOrigins;
    }
}
