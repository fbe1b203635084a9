"""For a user's server: no way to run code but through bancada."""

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager, NoSuchKernel
from jupyter_server.serverapp import ServerApp
from traitlets.config import Config

c: Config = get_config()  # type: ignore[name-defined]  # noqa: F821


class OnlyBancada(KernelSpecManager):
    """`allowed_kernelspecs` hides the others, but still starts one that is asked for by name."""

    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        if kernel_name not in self.allowed_kernelspecs:
            raise NoSuchKernel(kernel_name)
        return super().get_kernel_spec(kernel_name)


c.ServerApp.kernel_spec_manager_class = OnlyBancada
c.ServerApp.terminals_enabled = False
c.ServerApp.jpserver_extensions = {"jupyter_server_terminals": False, "jupyter_lsp": False}
c.KernelSpecManager.allowed_kernelspecs = {"bancada"}
c.MappingKernelManager.default_kernel_name = "bancada"
c.LabApp.extension_manager = "readonly"
# Its export to PDF runs LaTeX, which reads any file. No setting turns that off.
ServerApp.default_services = tuple(s for s in ServerApp.default_services if s != "nbconvert")  # type: ignore[assignment]
