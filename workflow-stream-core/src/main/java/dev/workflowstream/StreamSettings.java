package dev.workflowstream;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.util.unit.DataSize;

/** The {@code workflow.stream.*} properties. They are checked at start-up and must not change afterwards. */
@ConfigurationProperties("workflow.stream")
public class StreamSettings {

    /** Most chunks in a page. */
    private int pageSize = 8192;

    /** Most uncompressed bytes that one reader holds, read-ahead included, or one larger segment. */
    private DataSize pageBytes = DataSize.ofMegabytes(6);

    /** Largest chunk that a write may carry. */
    private DataSize maxChunkSize = DataSize.ofMegabytes(16);

    /** Most bytes that one write may carry. */
    private DataSize maxBatchSize = DataSize.ofMegabytes(64);

    /** Most pooled connections that page queries use at once. Keep it below the size of the pool. */
    private int maxConcurrentReads = 3;

    /** Time between safety polls. A node that gets no notifications polls ten times as often. */
    private Duration pollInterval = Duration.ofSeconds(1);

    /** Longest time that a stream stays open after its producer died. */
    private Duration leaseTime = Duration.ofSeconds(30);

    /** How long an SSE response is quiet before it gets a comment line. Keep it below clients' read timeouts. */
    private Duration heartbeat = Duration.ofSeconds(3);

    /** How long ended streams are kept. Unset, they are kept for ever. */
    private @Nullable Duration retention;

    private final Deadlines deadlines = new Deadlines();

    private final Memory memory = new Memory();

    private final Compaction compaction = new Compaction();

    private final Schema schema = new Schema();
    private final Pipes pipes = new Pipes();
    private final Shutdown shutdown = new Shutdown();

    public int getPageSize() {
        return pageSize;
    }

    public void setPageSize(int pageSize) {
        this.pageSize = pageSize;
    }

    public DataSize getPageBytes() {
        return pageBytes;
    }

    public void setPageBytes(DataSize pageBytes) {
        this.pageBytes = pageBytes;
    }

    public DataSize getMaxChunkSize() {
        return maxChunkSize;
    }

    public void setMaxChunkSize(DataSize maxChunkSize) {
        this.maxChunkSize = maxChunkSize;
    }

    public DataSize getMaxBatchSize() {
        return maxBatchSize;
    }

    public void setMaxBatchSize(DataSize maxBatchSize) {
        this.maxBatchSize = maxBatchSize;
    }

    public int getMaxConcurrentReads() {
        return maxConcurrentReads;
    }

    public void setMaxConcurrentReads(int maxConcurrentReads) {
        this.maxConcurrentReads = maxConcurrentReads;
    }

    public Duration getPollInterval() {
        return pollInterval;
    }

    public void setPollInterval(Duration pollInterval) {
        this.pollInterval = pollInterval;
    }

    public Duration getLeaseTime() {
        return leaseTime;
    }

    public void setLeaseTime(Duration leaseTime) {
        this.leaseTime = leaseTime;
    }

    public Duration getHeartbeat() {
        return heartbeat;
    }

    public void setHeartbeat(Duration heartbeat) {
        this.heartbeat = heartbeat;
    }

    public @Nullable Duration getRetention() {
        return retention;
    }

    public void setRetention(@Nullable Duration retention) {
        this.retention = retention;
    }

    public Deadlines getDeadlines() {
        return deadlines;
    }

    public Memory getMemory() {
        return memory;
    }

    public Compaction getCompaction() {
        return compaction;
    }

    public Schema getSchema() {
        return schema;
    }

    public Pipes getPipes() {
        return pipes;
    }

    public Shutdown getShutdown() {
        return shutdown;
    }

    /** How pipes share the database. */
    public static class Pipes {

        /** Longest time that a busy node gathers a pipe's chunks for one commit. 0 commits each at once. */
        private Duration maxDelay = Duration.ofMillis(200);

        public Duration getMaxDelay() {
            return maxDelay;
        }

        public void setMaxDelay(Duration maxDelay) {
            this.maxDelay = maxDelay;
        }
    }

    /** What a node does when it stops. */
    public static class Shutdown {

        /** How long a node that is stopping lets its pipes and producers finish. */
        private Duration drain = Duration.ofSeconds(20);

        public Duration getDrain() {
            return drain;
        }

        public void setDrain(Duration drain) {
            this.drain = drain;
        }
    }

    /** How long each kind of wait may take. */
    public static class Deadlines {

        /**
         * Longest time for one page, including pool waits and retries. Followers ride out a shorter database outage.
         */
        private Duration page = Duration.ofSeconds(30);

        /** Longest time for one write, including queueing and lock waits. */
        private Duration append = Duration.ofSeconds(30);

        /** How long a follower waits for an unknown stream to be created. */
        private Duration creation = Duration.ofSeconds(10);

        /** How long a follower waits for the next chunk, unless a producer holds a live lease. */
        private Duration idle = Duration.ofMinutes(10);

        /** How long an HTTP client may accept nothing before it is dropped. */
        private Duration slowClient = Duration.ofSeconds(60);

        /** How long a pipe keeps trying while the database takes no writes. Its source is held back meanwhile. */
        private Duration outage = Duration.ofMinutes(5);

        public Duration getOutage() {
            return outage;
        }

        public void setOutage(Duration outage) {
            this.outage = outage;
        }

        public Duration getPage() {
            return page;
        }

        public void setPage(Duration page) {
            this.page = page;
        }

        public Duration getAppend() {
            return append;
        }

        public void setAppend(Duration append) {
            this.append = append;
        }

        public Duration getCreation() {
            return creation;
        }

        public void setCreation(Duration creation) {
            this.creation = creation;
        }

        public Duration getIdle() {
            return idle;
        }

        public void setIdle(Duration idle) {
            this.idle = idle;
        }

        public Duration getSlowClient() {
            return slowClient;
        }

        public void setSlowClient(Duration slowClient) {
            this.slowClient = slowClient;
        }
    }

    /** What one node may hold, however many readers and writers it has. */
    public static class Memory {

        /** Most bytes in the pages of all readers that are catching up. */
        private DataSize pages = DataSize.ofMegabytes(16);

        /** Most bytes of recent chunks that live followers share. */
        private DataSize tails = DataSize.ofMegabytes(8);

        /** Most bytes of queued appends. Beyond it, writers wait. */
        private DataSize appends = DataSize.ofMegabytes(8);

        /**
         * Most bytes that pipes and producers hold, to store or to repair. Unset, a quarter of the heap, up to 64MB.
         */
        private @Nullable DataSize producers;

        /**
         * Most bytes that followers take, apart from chunks. Beyond it, followers of runs are refused. Unset, a quarter
         * of the heap.
         */
        private @Nullable DataSize followers;

        public @Nullable DataSize getFollowers() {
            return followers;
        }

        public void setFollowers(@Nullable DataSize followers) {
            this.followers = followers;
        }

        public @Nullable DataSize getProducers() {
            return producers;
        }

        public void setProducers(@Nullable DataSize producers) {
            this.producers = producers;
        }

        public DataSize getPages() {
            return pages;
        }

        public void setPages(DataSize pages) {
            this.pages = pages;
        }

        public DataSize getTails() {
            return tails;
        }

        public void setTails(DataSize tails) {
            this.tails = tails;
        }

        public DataSize getAppends() {
            return appends;
        }

        public void setAppends(DataSize appends) {
            this.appends = appends;
        }
    }

    /** The background merging of small segments. */
    public static class Compaction {

        /** Whether this node merges small segments in the background. */
        private boolean enabled = true;

        /** How long after a stream ends, or gathers 1,024 new chunks, it is compacted. */
        private Duration delay = Duration.ofSeconds(10);

        public boolean isEnabled() {
            return enabled;
        }

        public void setEnabled(boolean enabled) {
            this.enabled = enabled;
        }

        public Duration getDelay() {
            return delay;
        }

        public void setDelay(Duration delay) {
            this.delay = delay;
        }
    }

    /** Where the tables live, and who installs them. */
    public static class Schema {

        /** PostgreSQL schema that holds the tables, in lower case. Apps with different schemas share nothing. */
        private String name = "workflow_stream";

        /** Whether start-up installs the schema, only checks it, or leaves the database alone. */
        private SchemaMode mode = SchemaMode.MIGRATE;

        /** With citus, a new schema is spread over the workers of a Citus cluster. */
        private Distribution distribution = Distribution.NONE;

        /** Into how many shards a new schema on Citus is cut, for good. Unset, it is two for each worker. */
        private @Nullable Integer shards;

        public String getName() {
            return name;
        }

        public void setName(String name) {
            this.name = name;
        }

        public SchemaMode getMode() {
            return mode;
        }

        public void setMode(SchemaMode mode) {
            this.mode = mode;
        }

        public Distribution getDistribution() {
            return distribution;
        }

        public void setDistribution(Distribution distribution) {
            this.distribution = distribution;
        }

        public @Nullable Integer getShards() {
            return shards;
        }

        public void setShards(@Nullable Integer shards) {
            this.shards = shards;
        }
    }

    /** Over how many database servers the streams are spread. */
    public enum Distribution {
        /** One server holds them all. */
        NONE,
        /** Each run lies on one worker of a Citus cluster. */
        CITUS
    }

    /** What start-up does about the schema. */
    public enum SchemaMode {
        /** Installs or upgrades it. */
        MIGRATE,
        /** Fails unless it is installed and current. */
        VALIDATE,
        /** Checks nothing, and starts without a database. */
        NONE
    }
}
