import socket


def test_a_port_in_use_is_explained(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, err = cli("--port", taken.getsockname()[1], "--no-browser")
    assert status == 2
    assert "in use" in err
