package dev.workflowstream.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.Assert;

/** A cluster that {@code scripts/citus} runs. Node 0 is the coordinator. */
public final class CitusCluster {

    private final Path directory;
    private final int port;

    private CitusCluster(Path directory, int port) {
        this.directory = directory;
        this.port = port;
    }

    /** A new cluster, which the caller stops. */
    public static CitusCluster start(Path directory, int port, int workers) throws IOException, InterruptedException {
        CitusCluster cluster = new CitusCluster(directory, port);
        cluster.script("--port", port, "--workers", workers, "start");
        return cluster;
    }

    /** The running cluster whose coordinator has this URL. */
    public static CitusCluster at(String url) {
        JdbcTemplate coordinator = new JdbcTemplate(new DriverManagerDataSource(url));
        Path data = Path.of(requireNonNull(coordinator.queryForObject("show data_directory", String.class)));
        return new CitusCluster(
                requireNonNull(data.getParent()), requireNonNull(coordinator.queryForObject("show port", int.class)));
    }

    public int port(int node) {
        return port + node;
    }

    public String url(int node) {
        return "jdbc:postgresql://127.0.0.1:" + port(node) + "/postgres?user=postgres";
    }

    public JdbcTemplate sql(int node) {
        return new JdbcTemplate(new DriverManagerDataSource(url(node)));
    }

    /** The id of the node's main process. */
    public long postmaster(int node) {
        return requireNonNull(sql(node)
                .queryForObject("select split_part(pg_read_file('postmaster.pid'), chr(10), 1)::bigint", Long.class));
    }

    public List<Integer> workers() {
        return sql(0).query(
                        "select nodeport from pg_dist_node where groupid > 0 order by 1",
                        (row, n) -> row.getInt(1) - port);
    }

    /** How many chunks of the schema's streams each worker holds. */
    public Map<Integer, Long> chunksByWorker(String schema) {
        Map<Integer, Long> chunks = new TreeMap<>();
        workers().forEach(worker -> chunks.put(worker, 0L));
        shards(schema).forEach(shard -> chunks.merge(shard.worker(), shard.chunks(), Long::sum));
        return chunks;
    }

    /** A shard of the segments' table. Moving it takes along those of the other tables. */
    public record Shard(long id, int worker, long chunks) {}

    public List<Shard> shards(String schema) {
        return sql(0).query(
                        """
                select shardid1, nodeport, result::bigint
                from run_command_on_colocated_placements(?::regclass, ?::regclass, '
                    select coalesce(sum(chunk_count), 0)
                    from (select chunk_count from %s union all select chunk_count from %s) segments')""",
                        (row, n) -> new Shard(row.getLong(1), row.getInt(2) - port, row.getLong(3)),
                        schema + ".stream_segment",
                        schema + ".stream_packed");
    }

    /** The worker that holds an existing stream. */
    public int workerOf(String schema, String stream) {
        String query = """
                select nodeport from pg_dist_shard_placement
                where shardid = get_shard_id_for_distribution_column(?::regclass, ?)""";
        Integer shard =
                sql(0).queryForObject("select shard from " + schema + ".stream where name = ?", int.class, stream);
        return requireNonNull(sql(0).queryForObject(query, int.class, schema + ".stream", shard)) - port;
    }

    /** Returns its number. It holds no shard yet. */
    public int addWorker() throws IOException, InterruptedException {
        return Integer.parseInt(script("add-worker"));
    }

    public void removeLastWorker() throws IOException, InterruptedException {
        script("remove-worker");
    }

    /** Returns when the node takes connections again. After a crash it recovers from its log. */
    public void restart(int node, boolean crash) throws IOException, InterruptedException {
        script("restart", node, crash ? "immediate" : "fast");
    }

    /** Crashes a node, and leaves it down until it is restarted. */
    public void halt(int node) throws IOException, InterruptedException {
        script("halt", node);
    }

    /** Leaves a node's connections open and silent, until it is thawed. */
    public void freeze(int node) throws IOException, InterruptedException {
        script("freeze", node);
    }

    public void thaw(int node) throws IOException, InterruptedException {
        script("thaw", node);
    }

    /** Also deletes its data. */
    public void stop() throws IOException, InterruptedException {
        script("stop");
    }

    private String script(Object... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(findScript().toString(), "--dir", directory.toString()));
        List.of(arguments).forEach(argument -> command.add(argument.toString()));
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        Assert.state(process.waitFor() == 0, () -> String.join(" ", command) + " failed");
        return output.strip();
    }

    /** Tests run in their module's directory, and modules lie at different depths. */
    private static Path findScript() {
        for (Path folder = Path.of("").toAbsolutePath(); folder != null; folder = folder.getParent()) {
            if (Files.exists(folder.resolve("scripts/citus"))) {
                return folder.resolve("scripts/citus");
            }
        }
        throw new IllegalStateException("scripts/citus was not found above the working directory");
    }
}
