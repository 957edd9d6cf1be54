package dev.workflowstream.internal.notifications;

import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import javax.net.SocketFactory;

/**
 * Sockets for the listening connection. After each notification the driver waits a millisecond for another, with a
 * socket timeout of exactly 1, and hands over none until such a wait finds nothing. That delays every hint, and under a
 * steady flow holds them back for long. On these sockets that one wait ends at once if nothing has arrived.
 */
public final class PromptSocketFactory extends SocketFactory {

    @Override
    public Socket createSocket() {
        return new Socket() {
            @Override
            public InputStream getInputStream() throws IOException {
                return new FilterInputStream(super.getInputStream()) {
                    @Override
                    public int read(byte[] buffer, int offset, int length) throws IOException {
                        if (getSoTimeout() == 1 && available() == 0) {
                            throw new SocketTimeoutException();
                        }
                        return super.read(buffer, offset, length);
                    }
                };
            }
        };
    }

    // The driver connects its sockets itself, so it calls none of these.

    @Override
    public Socket createSocket(String host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(String host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port) {
        throw new UnsupportedOperationException();
    }

    @Override
    public Socket createSocket(InetAddress host, int port, InetAddress localHost, int localPort) {
        throw new UnsupportedOperationException();
    }
}
