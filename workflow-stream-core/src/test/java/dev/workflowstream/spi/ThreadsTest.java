package dev.workflowstream.spi;

import static dev.workflowstream.testing.Waiters.PATIENCE;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.workflowstream.testing.Waiters;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ThreadsTest {

    final Threads threads = new Threads();
    final CompletableFuture<Boolean> release = new CompletableFuture<>();
    final Semaphore started = new Semaphore(0);

    @AfterEach
    void close() {
        release.complete(true);
        threads.close();
    }

    @Test
    void aJobAndTheTimerRunWhileEverythingElseIsStuck() throws InterruptedException {
        List<Executor> others = List.of(
                threads.jobs(),
                threads.reads(2),
                threads.callbacks(),
                threads.lookups(),
                threads.sources(),
                threads.eventHandlers());
        for (int i = 0; i < 20; i++) {
            new Job(threads, "stuck", Duration.ZERO, release::join).request();
            others.forEach(executor -> executor.execute(release::join));
        }
        CountDownLatch renewed = new CountDownLatch(3);

        threads.every(Duration.ofMillis(1), new Job(threads, "leases", Duration.ZERO, renewed::countDown)::request);

        renewed.await();
        assertThat(threads.reads(2).getPoolSize()).isEqualTo(2);
    }

    @Test
    void requestsDuringARunAreServedByOneMoreAfterIt() throws InterruptedException {
        AtomicInteger runs = new AtomicInteger();
        Job job = new Job(threads, "job", Duration.ZERO, () -> {
            runs.incrementAndGet();
            started.release();
            release.join();
        });
        job.request();
        started.acquire();

        job.request();
        job.request();
        assertThat(runs).hasValue(1);
        release.complete(true);

        started.acquire();
        threads.close();
        assertThat(runs).hasValue(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"PT0S", "PT0.00002S", "P1D"})
    void noRequestIsLostAsAJobLingersOrGoesIdle(Duration linger) throws InterruptedException {
        Job job = new Job(threads, "job", Duration.ZERO, linger, started::release);

        for (int i = 0; i < 1000; i++) {
            job.request();
            started.acquire();
        }

        assertThat(started.availablePermits()).isZero();
    }

    @Test
    void jobsThatTakeTurnsKeepTheirThreadsUntilClosing() throws InterruptedException {
        BlockingQueue<Thread> ran = new LinkedBlockingQueue<>();
        Job commits = new Job(threads, "commits", Duration.ZERO, () -> ran.add(Thread.currentThread()));
        Job hints = new Job(threads, "hints", Duration.ZERO, () -> ran.add(Thread.currentThread()));
        Set<Thread> committing = new HashSet<>();
        Set<Thread> hinting = new HashSet<>();

        for (int i = 0; i < 200; i++) {
            commits.request();
            committing.add(ran.take());
            hints.request();
            hinting.add(ran.take());
        }

        assertThat(committing).hasSize(1).doesNotContainAnyElementsOf(hinting);
        threads.close();
        committing.iterator().next().join();
    }

    @Test
    void closingEndsARestWithoutAnInterrupt() throws Exception {
        var rest = Waiters.start(() -> threads.restUntil(Deadline.after(Duration.ofDays(1)), () -> false));

        threads.close();

        assertThat(rest.get()).isFalse();
    }

    @Test
    void closingEndsAJobsPauseAndDropsItsRequests() throws InterruptedException {
        CompletableFuture<Thread> thread = new CompletableFuture<>();
        Job resting = new Job(threads, "resting", Duration.ofDays(1), () -> {
            thread.complete(Thread.currentThread());
            started.release();
        });
        resting.request();
        started.acquire();
        resting.request();

        threads.close();
        new Job(threads, "late", Duration.ZERO, started::release).request();

        thread.join().join();
        assertThat(started.availablePermits()).isZero();
    }

    @Test
    void aTaskForWhichNoThreadCanBeStartedRunsOnceThereIsOne() throws InterruptedException {
        ThreadPoolExecutor pool = threads.reads(1);
        ThreadFactory working = pool.getThreadFactory();
        AtomicInteger refusals = new AtomicInteger(3);
        pool.setThreadFactory(task -> {
            if (refusals.getAndDecrement() > 0) {
                throw new OutOfMemoryError("unable to create native thread");
            }
            return working.newThread(task);
        });

        pool.execute(started::release);

        started.acquire();
        threads.close();
        assertThat(started.availablePermits()).isZero();
    }

    @Test
    void callbacksThatBlockGetMoreThreads() throws InterruptedException {
        int blocking = Runtime.getRuntime().availableProcessors() + 3;
        CountDownLatch running = new CountDownLatch(blocking);

        for (int i = 0; i < blocking; i++) {
            threads.callbacks().execute(() -> {
                running.countDown();
                release.join();
            });
        }

        assertThat(running.await(PATIENCE.toSeconds(), SECONDS)).isTrue();
    }
}
