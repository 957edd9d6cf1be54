package dev.workflowstream.testing;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Commands for a JVM of a test's own. It exits if it runs out of heap, and its errors go to its output. */
public final class Jvm {

    private Jvm() {}

    /** The entries of this JVM's class path. */
    public static List<String> classPath() {
        return List.of(System.getProperty("java.class.path").split(File.pathSeparator, -1));
    }

    /** Runs a class on this JVM's class path. */
    public static ProcessBuilder command(List<String> options, Class<?> main, List<String> arguments) {
        return command(classPath(), options, main.getName(), arguments);
    }

    /** Runs a class by its name, or a source file by its path. */
    public static ProcessBuilder command(
            List<String> classPath, List<String> options, String main, List<String> arguments) {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-XX:+ExitOnOutOfMemoryError"));
        command.addAll(options);
        command.add(main);
        command.addAll(arguments);
        ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
        builder.environment().put("CLASSPATH", String.join(File.pathSeparator, classPath));
        return builder;
    }
}
