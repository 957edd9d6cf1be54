package dev.workflowstream.autoconfigure;

import dev.workflowstream.StreamSettings;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;

/** The properties that only the starter has. The others are {@link StreamSettings}. */
@ConfigurationProperties("workflow.stream")
public class WorkflowStreamProperties {

    /** Whether the starter configures anything at all. */
    private boolean enabled = true;

    private final Listener listener = new Listener();

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    public Listener getListener() {
        return listener;
    }

    /** The one connection that listens for notifications. */
    public static class Listener {

        /** JDBC URL that reaches PostgreSQL without a transaction pooler. Unset, the pool's own URL is used. */
        private @Nullable String url;

        /** User for the listening connection. Unset, the pool's own is used. */
        private @Nullable String username;

        /** Password for the listening connection. Unset, the pool's own is used. */
        private @Nullable String password;

        public @Nullable String getUrl() {
            return url;
        }

        public void setUrl(@Nullable String url) {
            this.url = url;
        }

        public @Nullable String getUsername() {
            return username;
        }

        public void setUsername(@Nullable String username) {
            this.username = username;
        }

        public @Nullable String getPassword() {
            return password;
        }

        public void setPassword(@Nullable String password) {
            this.password = password;
        }
    }
}
