"""For a user's server: no way to run code but through bancada."""

from traitlets.config import Config

c: Config = get_config()  # type: ignore[name-defined]  # noqa: F821

c.ServerApp.terminals_enabled = False
c.ServerApp.jpserver_extensions = {"jupyter_server_terminals": False, "jupyter_lsp": False}
c.KernelSpecManager.ensure_native_kernel = False
c.KernelSpecManager.allowed_kernelspecs = {"bancada"}
c.MappingKernelManager.default_kernel_name = "bancada"
c.LabApp.extension_manager = "readonly"
